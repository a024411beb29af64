"""Builds programs with and without the plugin, and compares what they print."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

import project

from .model import Program, Statement
from .programs import source, source_lines

TIMEOUT_SECONDS = 600
TARGETS = {"cpu": "cpu", "opencl": "spirv", "cuda": "ptx"}
# Taken in turn, one for each batch.
FLAGS = ["-O2", "-O0", "-O1 -g", "-O3 -xc++", "-O0 -g -xc++", "-O2 -march=native", "-Os"]


class InvalidProgram(project.ToolError):
    """It fails without the plugin too."""


@dataclass
class Verdict:
    fault: str = ""  # What went wrong, in a word that stays the same while reducing.
    detail: str = ""
    nests: int = 0
    parallel_nests: int = 0
    reasons: list[str] = field(default_factory=list)


def execute(command: Sequence[str | Path], **settings: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, env=project.environment(**settings), capture_output=True, text=True,
            errors="replace", timeout=TIMEOUT_SECONDS,
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, "", f"no answer in {TIMEOUT_SECONDS} s")


def count_parallel(programs: list[Program], regions: list[dict[str, Any]]) -> Verdict:
    """A nest counts if its region launched and no loop in or around it ever ran serially."""
    first: dict[Statement, int] = {}
    last: dict[Statement, int] = {}
    for number, (_, statement) in enumerate(source_lines(programs), 1):
        if statement:
            first.setdefault(statement, number)
            last[statement] = number
    starting_at = {number: statement for statement, number in first.items()}
    serial = [loop for region in regions for loop in region["serial_loops"]]
    verdict = Verdict()
    for nest in (statement for statement in first if statement.is_nest):
        marker = max(n for s, n in first.items() if s.text == "enter_gpu();" and n < first[nest])
        reasons = [
            loop["reason"]
            for loop in serial
            if loop["line"] in starting_at
            and loop["line"] <= last[nest]
            and last[starting_at[loop["line"]]] >= first[nest]
        ]
        launched = any(r["line"] == marker and r["max_work_items"] > 1 for r in regions)
        verdict.nests += 1
        verdict.parallel_nests += launched and not reasons
        verdict.reasons += reasons[:1] or ([] if launched else ["nothing launched"])
    return verdict


@dataclass(frozen=True)
class Comparison:
    build: Path
    devices: list[str]
    flags: str

    def judge(self, programs: list[Program]) -> Verdict:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            file, serial, offloaded = (scratch / part for part in ("fuzz.c", "serial", "offloaded"))
            file.write_text(source(programs))
            plain = [project.plain_clang(self.build), f"-I{self.build}/include", "-w"]
            wanted = execute([*plain, file, "-lm", "-o", serial])
            wanted = wanted if wanted.returncode else execute([serial])
            if wanted.returncode:
                seeds = f"{programs[0].seed} to {programs[-1].seed}"
                raise InvalidProgram(f"seeds {seeds} fail without the plugin:\n{wanted.stderr}")

            targets = ",".join(sorted({TARGETS[device.split(":")[0]] for device in self.devices}))
            driver = "offload-c++" if "c++" in self.flags else "offload-cc"
            flags = [*self.flags.split(), "-w", "-fverify-intermediate-code"]
            flags += ["-mllvm", f"-offload-targets={targets}"]
            built = execute(
                [project.wrapper(self.build, driver), *flags, file, "-lm", "-o", offloaded]
            )
            if built.returncode:
                return Verdict("compile", built.stderr[:3000])

            verdicts = []
            for device in self.devices:
                report = scratch / "report.json"
                got = execute([offloaded], OFFLOAD_DEVICE=device, OFFLOAD_REPORT=str(report),
                              OFFLOAD_CACHE_DIR=name, POCL_CACHE_DIR=name)  # fmt: skip
                if got.returncode:
                    return Verdict(f"crash on {device}", f"status {got.returncode}: {got.stderr}")
                for right, seen in zip_longest(wanted.stdout.split("\n"), got.stdout.split("\n")):
                    if right != seen:
                        return Verdict(f"wrong on {device}", f"printed {seen}, should be {right}")
                # Reducing may leave a program that enters no region.
                regions = json.loads(report.read_text())["regions"] if report.exists() else []
                verdicts.append(count_parallel(programs, regions))
            return min(verdicts, key=lambda verdict: verdict.parallel_nests)
