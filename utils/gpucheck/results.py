"""The checks of what programs compute on the GPU."""

import shlex
import shutil
import tempfile
from functools import partial
from pathlib import Path

from benchmark.runner import OutOfTime
from fuzzer import programs
from fuzzer.builds import Build
from fuzzer.compare import Trial

from .pack import Entry, differential_command
from .session import Session, Unavailable

SANITIZER_TOOLS = ("memcheck", "racecheck", "synccheck")


def run_test(session: Session, test: Entry, *options: str) -> str:
    source = session.folder / test["source"]
    built = [str(source.with_name(name)) for name in ("serial", "offloaded")]
    scratch = Path(tempfile.mkdtemp(dir=session.scratch))
    words = [*test["options"], "--devices=cuda", "--built", *built, *options]
    run = session.execute(
        differential_command(source, scratch, words),
        PYTHONPATH=str(session.folder / "utils"),
        TEST_SIMULATOR=str(session.simulator or ""),
    )
    shutil.rmtree(scratch)
    return (run.stderr or f"status {run.returncode}") if run.returncode else ""


def execution_tests(session: Session) -> None:
    if not (tests := session.manifest["tests"]):
        raise Unavailable("no test was packed")
    session.check_each("tests", {test["name"]: partial(run_test, session, test) for test in tests})


def fuzzer(session: Session) -> None:
    counts = []

    def run_batch(entry: Entry) -> str:
        build = Build(**entry["build"])
        trial = Trial(build, ["cuda"], session.simulator, session.seconds_left / 2)
        batch = [programs.generate(seed, entry["is_dense"]) for seed in entry["seeds"]]
        verdict = trial.judge(
            batch, session.folder / entry["folder"] / "offloaded", entry["wanted"]
        )
        if verdict.fault.startswith("hang") and trial.seconds < 30:
            raise OutOfTime
        counts.append((len(batch), verdict.nests, verdict.parallel_nests))
        return verdict.fault and f"{verdict.fault} with {' '.join(build.flags)}: {verdict.detail}"

    if not (batches := session.manifest["fuzz"]):
        raise Unavailable("no program was packed")
    try:
        checks = {f"seeds from {batch['seeds'][0]}": partial(run_batch, batch) for batch in batches}
        session.check_each("batches", checks)
    finally:
        count, nests, parallel = (sum(row[column] for row in counts) for column in range(3))
        session.say(f"In {count} programs, {parallel} of {nests} loop nests ran in parallel.")
        if nests and 2 * parallel <= nests:
            session.section.failures.append("half of the nests ran serially")


def sanitizer(session: Session) -> None:
    name = "compute-sanitizer"
    if not (path := shutil.which(name) or shutil.which(name, path="/usr/local/cuda/bin")):
        raise Unavailable(f"{name} is not installed")
    # Two sanitizers cannot share a process.
    tests = [t for t in session.manifest["tests"] if "-fsanitize" not in " ".join(t["options"])]

    def check(test: Entry, tool: str) -> str:
        log = Path(tempfile.mkdtemp(dir=session.scratch), "log")
        under = [str(path), "--tool", tool, "--report-api-errors", "no",
                 "--require-cuda-init", "no",
                 "--error-exitcode", "99", "--log-file", str(log)]  # fmt: skip
        problem = run_test(session, test, f"--under={shlex.join(under)}")
        return problem and problem + (log.read_text(errors="replace") if log.exists() else "")

    if not tests:
        raise Unavailable("no test was packed")
    # As in some sandboxes.
    if "not supported" in check(tests[0], SANITIZER_TOOLS[0]):
        raise Unavailable(f"{name} does not support this device")
    session.check_each("runs", {
        f"{test['name']} under {tool}": partial(check, test, tool)
        for tool in SANITIZER_TOOLS for test in tests
    })  # fmt: skip
