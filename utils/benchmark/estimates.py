"""Runs workloads on the simulator, whose model estimates what an H200 would take."""

import json
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import simulator

from .build import SIMULATED
from .runner import Job, OutOfTime, Runner
from .table import MISSING, Table, number, ratio

PLAIN_CUDA = f"plain-cuda{SIMULATED}"
# The host whose copy rates the model has.
HOST_THREADS = "16"
CAVEAT = (
    "These are estimates by the simulator's model of an H200, not measurements. They leave out "
    "starting the driver, loading modules and the host's own work."
)
# The items of a profile that each bound stands for, besides the kernels.
BOUNDS = {
    "copies": ("uploads", "downloads"),
    "launches": ("launch_calls", "graph_launches", "graph_builds"),
    "allocations": ("allocations", "frees"),
    "pinning": ("pinning",),
}


@dataclass
class Estimate:
    """The profile of a process, less that of a process that made one call fewer."""

    profile: dict[str, Any]
    earlier: dict[str, Any] | None = None

    @property
    def seconds(self) -> float:
        return float(self.profile["seconds"] - (self.earlier["seconds"] if self.earlier else 0))

    def total(self, item: str, field: str = "seconds") -> float:
        before = self.earlier["totals"][item][field] if self.earlier else 0
        return float(self.profile["totals"][item][field] - before)

    @property
    def bound(self) -> str:
        """What took longest; for the kernels, the resource that decided the longest of them."""
        times = {name: sum(map(self.total, items)) for name, items in BOUNDS.items()}
        if kernels := self.profile["kernels"]:
            times[max(kernels, key=lambda k: float(k["seconds"]))["bound"]] = self.total("kernels")
        return max(times, key=times.__getitem__)


def simulate(runner: Runner, job: Job, variant: str, **settings: str) -> Estimate | None:
    """One process. A job that is not checked is sampled. None if it fails."""
    log, path = runner.scratch / "gpusim.log", runner.scratch / "profile.json"
    settings = {
        **simulator.settings(runner.simulator, log),
        "GPUSIM_PROFILE": str(path),
        "GPUSIM_SAMPLE": "0" if job.is_checked else "1",
        "OMP_NUM_THREADS": HOST_THREADS,
        "OFFLOAD_TUNE": "0",
        **settings,
    }
    if not runner.run(job, variant, (), **settings):
        return None
    estimate = Estimate(json.loads(path.read_text()))
    problem = simulator.complaints(log) or ("" if estimate.profile["kernels"] else "no kernel ran")
    if problem:
        runner.failures.append(f"{job.name} on simulated {variant}: {problem}")
    return None if problem else estimate


def first_and_later(
    runner: Runner, job: Job, small: Job, variant: str
) -> tuple[Estimate, Estimate] | None:
    """A process's first call and its second, once the small job's results have been checked."""
    if not runner.has(variant) and variant == PLAIN_CUDA:
        return None
    if job != small and not simulate(runner, replace(small, trials=1), variant):
        return None
    first = simulate(runner, replace(job, trials=1), variant)
    both = first and simulate(runner, replace(job, trials=2), variant)
    return (first, Estimate(both.profile, first.profile)) if first and both else None


def speed(runner: Runner) -> Iterator[Table]:
    table = Table(
        "Region time on cuda in ms, copies included",
        ["Workload", "Size", "First call", "Later call", "Kernels", "Bound", "Plain CUDA",
         "Its kernels", "Its bound", "Speed-up"],
        is_estimate=True,
    )  # fmt: skip
    speedups = {}
    for workload in runner.workloads:
        print(f"Estimating {workload.label}", file=sys.stderr)
        size = min(filter(None, [workload.size(runner.size), workload.unsampled]))
        small = Job(workload.name, *(workload.quick if any(workload.quick) else (100, 0)))
        job = Job(
            workload.name, *size, is_checked=size == workload.quick or bool(workload.unsampled)
        )
        try:
            ours, plain = (first_and_later(runner, job, small, v) for v in ("cuda", PLAIN_CUDA))
        except OutOfTime:
            break
        cells = [number(ours[0].seconds, 1e3) if ours else MISSING]
        for found in (ours, plain):
            later = found[1] if found else None
            times = (later.seconds, later.total("kernels")) if later else (None, None)
            cells += [*(number(time, 1e3) for time in times), later.bound if later else MISSING]
        if ours and plain and (speedup := ratio(plain[1].seconds, ours[1].seconds)):
            speedups[workload.label] = speedup
        shape = workload.shape.format(*size)
        table.add(workload.label, shape, *cells, number(speedups.get(workload.label)))
    table.note = (
        "Results were checked at size `quick`. Speed-up is over plain CUDA, in a later call"
    )
    if speedups:
        lowest = min(speedups, key=speedups.__getitem__)
        table.note += (f": {number(statistics.geometric_mean(speedups.values()))} in geometric "
                       f"mean, and {number(speedups[lowest])} at least ({lowest})")  # fmt: skip
    table.note += "."
    yield table
    if left := runner.workloads[len(table.rows) :]:
        raise OutOfTime(", ".join(workload.label for workload in left))
