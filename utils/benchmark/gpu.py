"""Experiments on `cuda` alone: measured on a GPU, or estimated on the simulator."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from . import estimates
from .choice import GROUP_SIZES, LEARNING_LAUNCHES, TUNED, sweep_cells, tuner_table
from .costs import job_for
from .runner import Job, Runner
from .table import MISSING, Table, number, ratio

NO_GPU = "needs an NVIDIA GPU, or the simulator."


@dataclass
class Times:
    first: float | None = None  # Only an estimate can leave out the driver's start.
    later: float | None = None
    estimate: estimates.Estimate | None = None  # Of the later call.


def times(runner: Runner, job: Job, small: Job, is_plain: bool = False) -> Times:
    if runner.simulator:
        variant = estimates.PLAIN_CUDA if is_plain else "cuda"
        sampled = replace(job, is_checked=job == small)
        found = estimates.first_and_later(runner, sampled, small, variant)
        return Times(found[0].seconds, found[1].seconds, found[1]) if found else Times()
    if is_plain and not runner.has("plain-cuda"):
        return Times()
    result = runner.run(job, "plain-cuda" if is_plain else "cuda")
    return Times(later=result.seconds if result else None)


def new_table(runner: Runner, title: str, columns: list[str], note: str) -> Table:
    has_cuda = runner.simulator or runner.has_gpu
    return Table(title, columns, [], note if has_cuda else NO_GPU, bool(runner.simulator))


def streaming(runner: Runner) -> Iterator[Table]:
    megabytes = {"quick": 1, "medium": 64, "full": 256}[runner.size]
    table = new_table(
        runner,
        f"A streaming loop over {megabytes} MB in and {megabytes} MB out, in ms",
        ["Call", "Upload alone", "Download alone", "Streaming", "Over the slower copy"],
        "A copy alone is a region that only sums the array, or only fills it.",
    )
    if runner.simulator or runner.has_gpu:
        up, down, both, plain = (
            times(runner, Job(name, megabytes << 17), Job(name, 1 << 17), is_plain)
            for name, is_plain in (("upload", False), ("download", False), ("stream", False),
                                   ("stream", True))
        )  # fmt: skip
        rows = {
            "first": (up.first, down.first, both.first),
            "later": (up.later, down.later, both.later),
            "later, plain CUDA": (up.later, down.later, plain.later),
        }
        if up.estimate and down.estimate:
            link = up.estimate.total("uploads"), down.estimate.total("downloads")
            rows["later, against the link's busy time"] = (*link, both.later)
        for call, (*copies, whole) in rows.items():
            if whole:
                slower = max(filter(None, copies), default=None)
                cells = (number(time, 1e3) for time in (*copies, whole))
                table.add(call, *cells, number(ratio(whole, slower)))
    yield table


def time_loops(runner: Runner) -> Iterator[Table]:
    small, steps = 100, {"quick": 100, "medium": 2000, "full": 10_000}[runner.size]
    table = new_table(
        runner,
        f"A short kernel in a time loop of {steps:,} steps, in µs",
        ["Time loop", "First call", "Later call", "Plain CUDA", "Launch calls", "Graphs launched"],
        "The region's whole time over its kernels, of which each step has two, on 4,096 elements.",
    )
    loops = {"equal arguments": "steady-steps", "arguments that change": "heated-steps",
             "driven by host code": "driven-steps"}  # fmt: skip
    for what, name in loops.items() if runner.simulator or runner.has_gpu else ():
        jobs = Job(name, 4096, steps), Job(name, 4096, small)
        ours, plain = times(runner, *jobs), times(runner, *jobs, is_plain=True)
        each = (number(time, 0.5e6 / steps) for time in (ours.first, ours.later, plain.later))
        counts = (
            number(ours.estimate.total(item, "count")) if ours.estimate else MISSING
            for item in ("launch_calls", "graph_launches")
        )
        table.add(what, *each, *counts)
    yield table


def simulated_tuner(runner: Runner) -> Iterator[Table]:
    table = replace(tuner_table(), is_estimate=True)

    def kernel_seconds(job: Job, **settings: str) -> float | None:
        estimate = estimates.simulate(runner, job, "cuda", OFFLOAD_TUNE="1", **settings)
        return estimate.total("kernels") if estimate else None

    for label in (label for label in TUNED if label in runner.options.workloads):
        job = replace(job_for(runner, label), trials=1, is_checked=False)
        cache = runner.new_cache()
        kernel_seconds(replace(job, batch=LEARNING_LAUNCHES), OFFLOAD_CACHE_DIR=cache)
        tuned = kernel_seconds(job, OFFLOAD_CACHE_DIR=cache)
        sweep = {size: kernel_seconds(job, OFFLOAD_GROUP_SIZE=str(size)) for size in GROUP_SIZES}
        table.add(label, "cuda", *sweep_cells(tuned, sweep))
    yield table
