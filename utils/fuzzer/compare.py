"""Builds programs with and without the plugin, and compares what they print."""

import json
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import project
import simulator

from .builds import Build
from .model import Program
from .programs import library_source, source
from .report import Report, Verdict

TIMEOUT_SECONDS = 600
# Some twenty times what a build takes.
COMPILE_SECONDS, COMPILE_SECONDS_A_PROGRAM = 45, 5
TARGETS = {"cpu": "cpu", "opencl": "spirv", "cuda": "ptx"}
TIMED_OUT = 124
Run = subprocess.CompletedProcess[str]


class InvalidProgram(project.ToolError):
    """It fails without the plugin too."""


def execute(
    command: Sequence[str | Path],
    settings: dict[str, str] | None = None,
    folder: Path | None = None,
    seconds: float = TIMEOUT_SECONDS,
) -> Run:
    environment = project.environment(OFFLOAD_VERIFY_MAPPING="1", **settings or {})
    try:
        return subprocess.run(
            command, env=environment, cwd=folder, capture_output=True,
            text=True, errors="replace", timeout=seconds,
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, TIMED_OUT, "", f"no answer in {seconds} s")


class Compiler:
    """Builds batches. library.c is compiled only once, and out of the plugin's sight."""

    def __init__(self, prefix: Path, scratch: Path) -> None:
        self.prefix, self.scratch = prefix.resolve(), scratch
        self.clang = project.plain_clang(prefix)
        self.lock = threading.Lock()

    def library(self, flags: tuple[str, ...]) -> Path:
        path = self.scratch / f"library{''.join(flags)}.o"
        with self.lock:
            if not path.exists():
                command = [self.clang, "-O2", "-fPIC", *flags, "-xc", "-c", "-", "-o", str(path)]
                if subprocess.run(command, input=library_source(), text=True).returncode:
                    raise project.ToolError("library.c does not compile")
        return path

    def link(self, driver: str | Path, flags: list[str], build: Build, output: Path) -> list[str]:
        library = self.library(build.library_flags if "-fsanitize=memory" in flags else ())
        words = [driver, *flags, *build.defines, "-DFUZZ_LIBRARY_APART", "-w", "fuzz.c", "-xnone"]
        return [*map(str, words), str(library), "-lm", "-o", str(output)]

    def plain(self, build: Build, flags: list[str], output: Path) -> Run:
        mode = ["--driver-mode=g++"] if "-xc++" in flags else []
        flags = [*mode, *flags, f"-I{self.prefix}/include"]
        return execute(self.link(self.clang, flags, build, output), folder=output.parent)

    def offloaded(self, build: Build, devices: list[str], count: int, output: Path) -> Run:
        targets = {TARGETS[device.split(":")[0]] for device in devices}
        driver = project.wrapper(
            self.prefix, f"offload-{'c++' if '-xc++' in build.flags else 'cc'}"
        )
        # Build systems pass long command lines in a file.
        (output.parent / "flags").write_text(" ".join(build.flags))
        flags = ["@flags", *build.library_flags, "-fverify-intermediate-code"]
        flags += ["-mllvm", f"-offload-targets={','.join(sorted(targets))}"]
        seconds = COMPILE_SECONDS + COMPILE_SECONDS_A_PROGRAM * count
        return execute(self.link(driver, flags, build, output), None, output.parent, seconds)


def difference(wanted: str, got: Run) -> tuple[str, str] | None:
    if got.returncode == TIMED_OUT:
        return "hang", got.stderr
    if got.returncode:
        return "crash", f"status {got.returncode}: {got.stderr[-3000:]}"
    for right, seen in zip_longest(wanted.split("\n"), got.stdout.split("\n")):
        if right != seen:
            return "wrong", f"printed {seen}, should be {right}"
    return None


@dataclass(frozen=True)
class Trial:
    """Runs a batch that has been built. It needs no compiler."""

    build: Build
    devices: list[str]
    library: Path | None  # The simulator, if it stands in for a GPU.
    seconds: float = TIMEOUT_SECONDS  # For one run.

    def run(self, program: Path, device: str, settings: dict[str, str]) -> tuple[Run, str, bytes]:
        """Also returns the simulator's complaints, and the coverage counts."""
        with tempfile.TemporaryDirectory() as name:
            log = Path(name, "gpusim.log")
            settings = {
                "OFFLOAD_DEVICE": device, "OFFLOAD_CACHE_DIR": name, "GCOV_PREFIX": name,
                "POCL_CACHE_DIR": str(program.parent), "GPUSIM_PTXAS": "none",
                "ASAN_OPTIONS": "protect_shadow_gap=0:detect_leaks=0",
                **simulator.settings(self.library if device.startswith("cuda") else None, log),
                **settings,
            }  # fmt: skip
            run = execute([program], settings, Path(name), self.seconds)
            counts = b"".join(path.read_bytes() for path in sorted(Path(name).rglob("*.gcda")))
            return run, simulator.complaints(log), counts

    def fault(
        self, program: Path, wanted: str, device: str, settings: dict[str, str]
    ) -> tuple[str, str] | None:
        run, complaints, counts = self.run(program, device, settings)
        if complaints:
            return "complaint", complaints[:3000]
        if found := difference(wanted, run):
            return found
        if counts and counts != self.run(program, "off", {})[2]:
            return "miscount", "the coverage counts differ from those with the device off"
        return None

    def judge(self, programs: list[Program], program: Path, wanted: str) -> Verdict:
        verdicts = []
        for device in self.devices:
            with tempfile.TemporaryDirectory() as name:
                path = Path(name, "report.json")
                # A report makes the runtime wait after each nest, which hides a missing wait.
                observed = self.build.observed | {"OFFLOAD_REPORT": str(path)}
                for settings in (observed, self.build.unobserved):
                    if found := self.fault(program, wanted, device, settings):
                        return Verdict(f"{found[0]} on {device}", found[1])
                # Reducing may leave a program that enters no region.
                regions = json.loads(path.read_text())["regions"] if path.exists() else []
            report = Report(programs, regions)
            for fault, detail in report.faults(self.build.is_hindered):
                return Verdict(f"{fault} on {device}", detail)
            verdicts.append(report.count_parallel())
        return min(verdicts, key=lambda verdict: verdict.parallel_nests)


@dataclass(frozen=True)
class Comparison:
    compiler: Compiler
    trial: Trial

    def serial(self, flags: list[str], folder: Path) -> Run:
        built = self.compiler.plain(self.trial.build, flags, folder / "serial")
        settings = {"ASAN_OPTIONS": "detect_leaks=0"}
        return built if built.returncode else execute([folder / "serial"], settings, folder)

    def prepare(self, programs: list[Program], folder: Path) -> tuple[str, Run]:
        """Builds `offloaded` in the folder. Returns what it should print, and the build."""
        build = self.trial.build
        (folder / "fuzz.c").write_text(source(programs))
        # Only in strict mode can the right answer depend on the flags.
        wanted = self.serial(build.plain_flags if build.is_strict else [], folder)
        if wanted.returncode:
            seeds = f"{programs[0].seed} to {programs[-1].seed}"
            raise InvalidProgram(f"seeds {seeds} fail without the plugin:\n{wanted.stderr}")
        output = folder / "offloaded"
        return wanted.stdout, self.compiler.offloaded(
            build, self.trial.devices, len(programs), output
        )

    def judge(self, programs: list[Program]) -> Verdict:
        with tempfile.TemporaryDirectory() as name:
            wanted, built = self.prepare(programs, Path(name))
            if built.returncode:
                fault = "slow compile" if built.returncode == TIMED_OUT else "compile"
                return Verdict(fault, built.stderr[:3000] or f"status {built.returncode}")
            return self.trial.judge(programs, Path(name, "offloaded"), wanted)

    def fails_without_plugin(self, programs: list[Program]) -> bool:
        """clang itself may speculate an operation that traps, or miscompile."""
        with tempfile.TemporaryDirectory() as name:
            Path(name, "fuzz.c").write_text(source(programs))
            build = self.trial.build
            wanted = self.serial(build.plain_flags if build.is_strict else [], Path(name))
            return bool(difference(wanted.stdout, self.serial(build.plain_flags, Path(name))))
