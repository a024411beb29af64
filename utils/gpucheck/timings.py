"""The checks of how long things take on the GPU."""

import json
from pathlib import Path

from benchmark.build import SIMULATED
from benchmark.experiments import EXPERIMENTS
from benchmark.runner import Job, Options, OutOfTime, Runner
from benchmark.table import Table, number, ratio
from benchmark.workloads import WORKLOADS

from .session import Session, Unavailable

# Those with a target of their own come first, and those with a slow serial build last.
FIRST = ["dgemm", "jacobi2d", "transpose", "matvec-pair", "cg", "scan", "histogram", "sgemm"]
LAST = ["monte-carlo", "lu", "nbody", "dgemm-4k"]
ORDER = [*FIRST, *(w.label for w in WORKLOADS if w.label not in FIRST + LAST), *LAST]


def new_runner(session: Session) -> Runner:
    output, simulator = session.page.path.parent, session.simulator
    options = Options(session.size, ORDER, output, ["cuda"], None, simulator, session.deadline)
    runner = Runner(session.folder, session.scratch, options)
    runner.failures = session.section.failures
    return runner


def experiments(names: list[str], session: Session) -> None:
    runner = new_runner(session)
    for position, name in enumerate(names):
        try:
            for table in EXPERIMENTS[name](runner):
                session.show(table)
        except OutOfTime as error:
            raise OutOfTime(", ".join([str(error) or name, *names[position + 1 :]])) from None
    if not session.section.parts and not runner.failures:
        raise Unavailable("the simulator does not estimate these")


def cuda_program(session: Session, name: str) -> Path:
    program = session.folder / "bin" / (name + SIMULATED * bool(session.simulator))
    if not program.exists():
        raise Unavailable("packed without nvcc")
    return program


def constants(session: Session) -> None:
    run = session.execute([cuda_program(session, "constants")], GPUSIM_SAMPLE="1")
    table = Table(
        "The constants of test/gpusim/model/Machine.h",
        ["Constant", "In the model", "Here", "Ratio"],
        note="Times are in seconds, and rates in bytes a second. Latencies are in cycles, and "
        "include the 10 to 15 that an address takes to compute.",
        is_estimate=bool(session.simulator),
    )
    for name, model, found in map(str.split, run.stdout.splitlines()):
        table.add(name, model, found, number(ratio(float(found), float(model))))
    session.show(table)
    if run.returncode:
        session.section.failures.append(f"status {run.returncode}: {run.stderr}")


def calibration(session: Session) -> None:
    program = cuda_program(session, "calibration")
    table = Table(
        "The simulator's calibration programs, in ms",
        ["Program", "Estimate", "Here", "Ratio", "Estimate of kernels", "Kernels here", "Ratio"],
        note="On a GPU, the second run in a process. Kernels include their launches.",
        is_estimate=bool(session.simulator),
    )
    left = session.execute([program]).stdout.split()
    try:
        for name in list(left):
            run = session.execute(
                [program, name, "1" if session.simulator else "2"], GPUSIM_SAMPLE="1"
            )
            left.remove(name)
            if run.returncode:
                session.section.failures.append(f"{name}: status {run.returncode}: {run.stderr}")
                continue
            cells, estimate = [], session.manifest["calibration"].get(name, {})
            for key, found in json.loads(run.stdout).items():
                cells += [number(estimate.get(key), 1e3), number(found, 1e3)]
                cells.append(number(ratio(estimate.get(key), found)))
            table.add(name, *cells)
    except OutOfTime:
        raise OutOfTime(", ".join(left)) from None
    finally:
        table.note = table.note if table.rows else "no program finished."
        session.show(table)


def energy(session: Session) -> None:
    """`auto` reads NVML's counter around a run of over 0.1 s, and keeps it in the history."""
    if session.simulator:
        raise Unavailable("the simulator has no NVML")
    runner = new_runner(session)
    cache = runner.new_cache()
    job = Job("nbody", 1 << 19, 1, trials=3, is_checked=False)
    if not runner.run(job, "auto", OFFLOAD_CACHE_DIR=cache):
        return
    history = runner.execute([session.folder / "bin/offload-info", "--history"],
                             {"OFFLOAD_CACHE_DIR": cache})  # fmt: skip
    session.say(f"```\n{history}```")
    _, _, *rows = map(str.split, [*history.splitlines(), ""])
    if not any(row[7] != "-" for row in rows if row):
        session.section.failures.append("the history has no energy from NVML")
