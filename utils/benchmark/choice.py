"""How well the runtime chooses a device and a work-group size, and what that costs."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from .costs import NO_ACCELERATOR, job_for
from .runner import Job, Runner, seconds
from .table import MISSING, Table, number, ratio

GROUP_SIZES = (16, 32, 64, 128, 256, 512, 1024)
LEARNING_LAUNCHES = 20
TUNED = ("transpose", "levels", "conv3", "black-scholes")


def size_sweep(runner: Runner) -> Iterator[Table]:
    table = Table(
        "`auto` against serial code and the best fixed choice, in µs a call",
        ["Loop", "Elements", "Serial", "auto", "auto / serial", "auto with history",
         "Best fixed", "Which", "History / best"],
        note="`auto` starts with an empty cache; `with history` is a second process.",
    )  # fmt: skip
    largest = {"quick": 3, "medium": 7, "full": 8}[runner.size]
    for name, elements_a_trial in (("axpy", 10**7), ("black-scholes", 10**5)):
        for n in (10**power for power in range(1, largest + 1)):
            job = Job(name, n, batch=max(1, min(elements_a_trial // n, 20_000)))
            serial, cache = runner.serial(job).seconds, runner.new_cache()
            cold, warm = (
                seconds(runner.run(job, "auto", OFFLOAD_CACHE_DIR=cache)) for _ in range(2)
            )
            fixed = {"serial": serial}
            short = Job(name, n, batch=min(job.batch, 100))
            for device in runner.devices:
                if result := runner.run(short, device):
                    fixed[device] = result.seconds
            best = min(fixed, key=fixed.__getitem__)
            table.add(name, number(n), number(serial, 1e6), number(cold, 1e6),
                      number(ratio(cold, serial)), number(warm, 1e6), number(fixed[best], 1e6),
                      best, number(ratio(warm, fixed[best])))  # fmt: skip
    yield table


def tuner_table() -> Table:
    return Table(
        "The tuned work-group size against a sweep, in ms of kernel time",
        ["Workload", "Device", "Tuned", "Best", "Worst", "Tuned / best"],
        note=f"Tuned is a process that follows {LEARNING_LAUNCHES} launches. The sweep fixes "
        f"each of {', '.join(map(str, GROUP_SIZES))}.",
    )


def sweep_cells(tuned: float | None, sweep: dict[int, float | None]) -> list[str]:
    sizes = {found: size for size, found in sweep.items() if found}
    ends = [min(sizes), max(sizes)] if sizes else []
    cells = [f"{number(end, 1e3)} at {sizes[end]}" for end in ends] or [MISSING] * 2
    return [number(tuned, 1e3), *cells, number(ratio(tuned, min(sizes, default=None)))]


def tuner(runner: Runner) -> Iterator[Table]:
    table = tuner_table()
    if not runner.accelerators:
        table.note = NO_ACCELERATOR

    def kernel_seconds(job: Job, device: str, **settings: str) -> float | None:
        profile = runner.profile(job, device, OFFLOAD_TUNE="1", **settings)
        return profile.per_call("kernel_seconds") if profile else None

    for device in runner.accelerators:
        for label in (w for w in TUNED if w in runner.options.workloads):
            job, cache = job_for(runner, label), runner.new_cache()
            runner.run(
                replace(job, trials=LEARNING_LAUNCHES),
                device,
                OFFLOAD_CACHE_DIR=cache,
                OFFLOAD_TUNE="1",
            )
            tuned = kernel_seconds(job, device, OFFLOAD_CACHE_DIR=cache)
            sweep = {}
            for size in GROUP_SIZES:
                # A driver may compile a kernel again for each size, in its first launch.
                kernel_seconds(replace(job, trials=1), device,
                               OFFLOAD_GROUP_SIZE=str(size))  # fmt: skip
                sweep[size] = kernel_seconds(job, device, OFFLOAD_GROUP_SIZE=str(size))
            table.add(label, device, *sweep_cells(tuned, sweep))
    yield table


def startup(runner: Runner) -> Iterator[Table]:
    table = Table("Start-up added, in ms", ["By", "Without", "With", "Added"],
                  note="Medians of 15 processes.")  # fmt: skip

    def add(what: str, without: Callable[[], float], added: Callable[[], float]) -> None:
        # Taking turns cancels a drift in the machine's speed.
        pairs = [(without(), added()) for _ in range(15)]
        before, after = (statistics.median(times) for times in zip(*pairs, strict=True))
        table.add(what, *(number(value, 1e3) for value in (before, after, after - before)))

    # Large enough for `auto` to consult the history.
    job, cache = Job("black-scholes", 20_000, trials=1), runner.new_cache()
    runner.serial(job)

    def first_call(device: str) -> float:
        return runner.launch(job, device, {"OFFLOAD_CACHE_DIR": cache}).seconds

    what = "`auto` and its history, in a program's first region"
    add(what, partial(first_call, "off"), partial(first_call, "auto"))

    def listing(**settings: str) -> float:
        start = time.perf_counter()
        runner.execute([runner.folder / "bin/offload-info"], settings)
        return time.perf_counter() - start

    if "opencl" in runner.devices:
        layered = partial(listing, OPENCL_LAYERS=str(runner.folder / "lib/liboffload_layer.so"))
        add("the OpenCL layer, in a program that lists devices", listing, layered)
    yield table
