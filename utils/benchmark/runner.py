"""Runs one workload in one variant, and checks it against the serial build."""

import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import project

from .build import SIMULATED
from .workloads import SKIP, WORKLOADS, Workload

BASELINES = ("serial", "polly", "openmp", "plain-cuda", "cublas")
TIMEOUT_SECONDS = 3600
MOST_TRIALS, TRIAL_SECONDS = 6, 1


@dataclass(frozen=True)
class Job:
    name: str
    n: int
    m: int = 0
    batch: int = 1  # Calls in a trial, for work too short to time alone.
    trials: int = 0  # Zero for as many as fit in TRIAL_SECONDS, up to MOST_TRIALS.
    is_checked: bool = True  # Against the serial build's results.


@dataclass
class Result:
    trials: list[float]
    peak_bytes: int

    @property
    def seconds(self) -> float:
        """The median call, without the first: that one starts drivers and builds kernels."""
        return statistics.median(self.trials[1:] or self.trials)

    @property
    def first_extra(self) -> float:
        return max(0.0, self.trials[0] - self.seconds)


@dataclass
class Profile:
    regions: list[dict[str, Any]]

    def per_call(self, field: str) -> float:
        return float(sum(region[field] / region["calls"] for region in self.regions))


@dataclass(frozen=True)
class Options:
    size: str
    workloads: list[str]
    output: Path
    devices: list[str] | None = None  # None for all that are usable.
    server: str | None = None
    simulator: Path | None = None  # With it, `cuda` is estimated and not measured.
    deadline: float = math.inf  # By time.monotonic.


class OutOfTime(Exception):
    """The deadline has passed. The message, if any, names what was left."""


class Runner:
    def __init__(self, folder: Path, scratch: Path, options: Options) -> None:
        if not (folder / "bin/offload").is_file():
            raise project.ToolError(f"{folder} was not made by --pack")
        self.folder, self.scratch, self.options = folder, scratch, options
        self.size = options.size
        self.failures: list[str] = []
        self.reference: tuple[Job, Result] | None = None
        wanted = options.devices or ["cuda", "opencl", "cpu"]
        self.simulator = options.simulator if "cuda" in wanted else None
        wanted = [device for device in wanted if device != "cuda" or not self.simulator]
        # The devices that are measured.
        self.devices = wanted if options.devices else list(filter(self.usable, wanted))
        if not self.devices and not self.simulator:
            raise project.ToolError("no device is usable; offload-info says why")

    def has(self, program: str) -> bool:
        return (self.folder / "bin" / program).exists()

    @property
    def workloads(self) -> list[Workload]:
        """Those that were asked for, in that order."""
        known = {w.label: w for w in WORKLOADS if w.size(self.size) != SKIP}
        return [known[label] for label in self.options.workloads if label in known]

    @property
    def has_gpu(self) -> bool:
        return any(name.startswith("cuda") for name in self.devices)

    @property
    def accelerators(self) -> list[str]:
        """The devices that have memory of their own."""
        return [device for device in self.devices if device != "cpu"]

    @cached_property
    def cuda_limits(self) -> dict[str, float]:
        """Empty without an NVIDIA GPU, or if the folder was built without nvcc."""
        if not self.has("cuda-limits") or not self.has_gpu:
            return {}
        try:
            return dict(json.loads(self.execute([self.folder / "bin/cuda-limits"], {})))
        except project.ToolError as error:
            if "libcublas" not in str(error):  # The host need not have it.
                self.failures.append(f"cuda-limits: {error}")
            return {}

    def usable(self, device: str) -> bool:
        job = Job("axpy", 1000, trials=1)
        self.serial(job)
        try:
            self.launch(job, device, {})
        except project.ToolError:
            return False
        return True

    def new_cache(self) -> str:
        return tempfile.mkdtemp(dir=self.scratch)

    def execute(self, command: Sequence[str | Path], settings: dict[str, str]) -> str:
        env = project.environment(OFFLOAD_CACHE_DIR=self.new_cache()) | settings
        env["LD_LIBRARY_PATH"] = f"{self.folder}/lib:{env.get('LD_LIBRARY_PATH', '')}".rstrip(":")
        limit = min(TIMEOUT_SECONDS, self.options.deadline - time.monotonic())
        try:
            run = subprocess.run(command, env=env, capture_output=True, text=True, timeout=limit)
        except subprocess.TimeoutExpired:
            if limit < TIMEOUT_SECONDS:
                raise OutOfTime from None
            raise project.ToolError(f"no answer in {TIMEOUT_SECONDS} s") from None
        if run.returncode:
            raise project.ToolError(run.stderr.strip() or f"exit status {run.returncode}")
        return run.stdout

    def launch(
        self, job: Job, variant: str, settings: dict[str, str], prefix: Sequence[str] = ()
    ) -> Result:
        is_baseline = variant.removesuffix(SIMULATED) in BASELINES
        program = self.folder / "bin" / (variant if is_baseline else "offload")
        settings = {"OFFLOAD_DEVICE": variant, "OFFLOAD_REPORT": "", **settings}
        if variant not in ("auto", "off"):
            settings.setdefault("OFFLOAD_REQUIRE", "1")
        least = job.trials or (1 if variant == "serial" else 2)
        words = [job.name, job.n, job.m, job.batch, least, job.trials or MOST_TRIALS, TRIAL_SECONDS]
        if job.is_checked:
            words += ["save" if variant == "serial" else "expect", self.scratch / "expected"]
        else:
            words += ["ignore", os.devnull]
        output = json.loads(self.execute([*prefix, program, *map(str, words)], settings))
        return Result(output["seconds"], output["peak_bytes"])

    def serial(self, job: Job) -> Result:
        """Also leaves the results that the other variants must reproduce."""
        job = replace(job, trials=0, is_checked=True)
        if not self.reference or self.reference[0] != job:
            self.reference = None
            self.reference = job, self.launch(job, "serial", {})
        return self.reference[1]

    def run(
        self, job: Job, variant: str, prefix: Sequence[str] = (), **settings: str
    ) -> Result | None:
        """Times a baseline, or Offload on the device of that name. None if that fails."""
        if job.is_checked:
            self.serial(job)
        try:
            return self.launch(job, variant, settings, prefix)
        except project.ToolError as error:
            self.failures.append(f"{job.name} on {variant}: {error}")
            return None

    def profile(self, job: Job, device: str, **settings: str) -> Profile | None:
        """A run of its own, because a report makes the runtime wait after each loop nest."""
        report = self.scratch / "report.json"
        if not self.run(job, device, (), OFFLOAD_REPORT=str(report), **settings):
            return None
        profile = Profile(json.loads(report.read_text())["regions"])
        if profile.per_call("launches"):
            return profile
        self.failures.append(f"{job.name} on {device}: nothing was launched")
        return None


def seconds(result: Result | None) -> float | None:
    return result.seconds if result else None
