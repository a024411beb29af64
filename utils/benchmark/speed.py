"""The main table: each workload in each variant."""

import statistics
import sys
from collections.abc import Iterator
from dataclasses import replace

from . import plot
from .runner import Job, OutOfTime, Profile, Result, Runner, seconds
from .table import Table, number, ratio
from .workloads import Workload

Results = dict[Workload, dict[str, Result | None]]
Profiles = dict[tuple[Workload, str], Profile | None]


def applies(variant: str, workload: Workload) -> bool:
    return {"cublas": workload.has_cublas, "openmp": workload.has_openmp}.get(variant, True)


def speedups(results: Results, variant: str, baseline: str) -> dict[str, float]:
    ratios = {
        workload.label: ratio(seconds(row.get(baseline)), seconds(row.get(variant)))
        for workload, row in results.items()
    }
    return {label: value for label, value in ratios.items() if value}


def times(results: Results, variants: list[str], size: str) -> Table:
    table = Table("Region time in ms, copies included", ["Workload", "Size", *variants])
    for workload, row in results.items():
        shape = workload.shape.format(*workload.size(size))
        table.add(workload.label, shape, *(number(seconds(row.get(v)), 1e3) for v in variants))
    return table


def summary(results: Results, devices: list[str]) -> Table:
    table = Table("Speed-up", ["Offload on", "Against", "Geometric mean", "Lowest", "Highest"])
    for device in devices:
        for baseline in ("serial", "polly", "openmp", "plain-cuda", "cublas"):
            if found := speedups(results, device, baseline):
                ends = (pick(found, key=found.__getitem__) for pick in (min, max))
                mean = number(statistics.geometric_mean(found.values()))
                table.add(device, baseline, mean, *(f"{number(found[w])} ({w})" for w in ends))
    table.note = "" if table.rows else "no workload ran."
    return table


def details(results: Results, profiles: Profiles, device: str, runner: Runner) -> Table:
    limits = runner.cuda_limits if device.startswith("cuda") else {}
    table = Table(
        f"Where the time goes on {device}",
        ["Workload", "Start-up ms", "Kernel ms", "Copy ms", "MB up", "MB down", "Launches",
         "Kernel rate", "Of the limit %"],
        note="Start-up is what the first call took beyond the others. The limit is a copy "
        "within device memory, or cuBLAS on a 4096² product.",
    )  # fmt: skip
    for workload, row in results.items():
        result, profile = row[device], profiles[workload, device]
        if not result or not profile:
            continue
        size, kernel = workload.size(runner.size), profile.per_call("kernel_seconds")
        rate, unit, limit = None, "", None
        if workload.flops:
            rate, unit = ratio(workload.flops(*size), kernel), " GFLOP/s"
            limit = limits.get(workload.name)
        elif workload.traffic:
            rate, unit = ratio(workload.traffic(*size), kernel), " GB/s"
            limit = limits.get("device_memory")
        table.add(
            workload.label,
            number(result.first_extra, 1e3),
            number(kernel, 1e3),
            number(profile.per_call("transfer_seconds"), 1e3),
            number(profile.per_call("bytes_to_device"), 1e-6),
            number(profile.per_call("bytes_from_device"), 1e-6),
            number(profile.per_call("launches")),
            number(rate, 1e-9) + unit,
            number(ratio(rate, limit), 100),
        )
    return table


def measure(runner: Runner) -> Iterator[Table]:
    devices = [*runner.devices, "auto"]
    others = ["polly", "openmp", *["plain-cuda"] * runner.has_gpu]
    others = list(filter(runner.has, others)) + (["cublas"] if runner.cuda_limits else [])
    results: Results = {}
    profiles: Profiles = {}
    for workload in runner.workloads:
        print(f"Timing {workload.label}", file=sys.stderr)
        job = Job(workload.name, *workload.size(runner.size))
        try:
            row: dict[str, Result | None] = {"serial": runner.serial(job)}
            row |= {v: runner.run(job, v) for v in (*others, *devices) if applies(v, workload)}
            for device in runner.devices:
                profiles[workload, device] = runner.profile(
                    replace(job, trials=1 if device == "cpu" else 2), device
                )
        except OutOfTime:
            break
        results[workload] = row
    yield times(results, ["serial", *others, *devices], runner.size)
    yield summary(results, devices)
    for device in runner.accelerators:
        yield details(results, profiles, device, runner)
    series = {variant: speedups(results, variant, "serial") for variant in (*others, *devices)}
    labels = [workload.label for workload in results]
    (runner.options.output / "speedup.svg").write_text(plot.speedups(labels, series))
    if left := [workload.label for workload in runner.workloads if workload not in results]:
        raise OutOfTime(", ".join(left))
