"""Whole test programs, scaled up, under `auto` with no history against their serial builds."""

import math
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import project
import records
import testcases

from .table import Table, number

LEAST_SECONDS, MOST_RATIO = 0.05, 1.1
# A smaller value is more likely a stride or a flag than a size.
LEAST_SIZE, MOST_FACTOR = 16, 2048
LEAST_ROUNDS, MOST_ROUNDS = 5, 15
TIMEOUT_SECONDS = 60
# A longer sum loses more digits than the programs' own tolerances allow for.
TOLERANCE = 1e-3
SANITIZERS = [
    "-O1",
    "-fsanitize=address,signed-integer-overflow,bounds",
    "-fno-sanitize-recover=all",
]


@dataclass(frozen=True)
class Scale:
    start: int = 2**31 - 1
    factor: float = 1

    @property
    def settings(self) -> dict[str, str]:
        return {"SCALE_FROM": str(self.start), "SCALE_BY": str(self.factor)}


@dataclass
class Outcome:
    status: int | None  # None if it gave no answer.
    seconds: float
    stderr: str = ""


class Program:
    def __init__(self, source: Path, build: Path, cflags: str, folder: Path) -> None:
        self.source, self.build, self.cflags, self.folder = source, build, cflags, folder
        self.flags, self.plugin_flags = testcases.flags_of(source)
        self.has_sanitizer = any("-fsanitize" in flag for flag in self.flags)

    def compile(self, name: str, *extra: str) -> bool:
        is_cxx = self.source.suffix == ".cpp"
        driver = [project.plain_clang(self.build), *["--driver-mode=g++"] * is_cxx]
        if name == "offloaded":
            driver = [str(project.wrapper(self.build, "offload-c++" if is_cxx else "offload-cc"))]
        command = [
            *driver, "-O2", *["-std=c++20"] * is_cxx, *shlex.split(self.cflags), *self.flags,
            *extra, f"-I{self.build}/include", f"-I{testcases.SUPPORT}", "-D_GNU_SOURCE",
            "-include", str(Path(__file__).with_name("scaled.h")),
            *map(str, testcases.files_of(self.source)), "-lm", "-o", str(self.folder / name),
        ]  # fmt: skip
        return subprocess.run(command, capture_output=True).returncode == 0

    def run(self, name: str, settings: dict[str, str], limit: float = TIMEOUT_SECONDS) -> Outcome:
        with tempfile.TemporaryDirectory() as cache:
            env = project.environment(
                OFFLOAD_DEVICE="auto", OFFLOAD_CACHE_DIR=cache, OFFLOAD_REPORT="",
                ASAN_OPTIONS="detect_leaks=0:hard_rss_limit_mb=4096", **settings,
            )  # fmt: skip
            start = time.perf_counter()
            try:
                # Reading a pipe ends when the program does; waiting with a limit would poll.
                run = subprocess.run([self.folder / name], env=env, cwd=cache, timeout=limit,
                                     capture_output=True, text=True, errors="replace")  # fmt: skip
            except subprocess.TimeoutExpired:
                return Outcome(None, limit)
            return Outcome(run.returncode, time.perf_counter() - start, run.stderr)

    def grow(self, start: int, plain: Outcome) -> tuple[Scale, float]:
        """As far as needed, while it ends as it did and the sanitizers see nothing wrong."""
        scale, seconds = Scale(), plain.seconds
        checked = "serial" if self.has_sanitizer else "checked"
        while seconds < LEAST_SECONDS * 1.2 and scale.factor < MOST_FACTOR:
            # The time may grow as the cube of a size.
            step = min(4, max(1.25, (1.5 * LEAST_SECONDS / seconds) ** (1 / 2)))
            larger = Scale(start, round(scale.factor * step, 2))
            if self.run(checked, larger.settings, 200 * LEAST_SECONDS).status != plain.status:
                break
            if (outcome := self.run("serial", larger.settings)).status != plain.status:
                break
            # One slow run must not end the search.
            again = (self.run("serial", larger.settings).seconds for _ in range(2))
            scale, seconds = larger, min(outcome.seconds, *again)
        return scale, seconds

    def find_scale(self) -> Scale:
        """Scales all the sizes if it can, and otherwise only the larger ones."""
        first = self.run("serial", {})
        sizes = {int(size) for size in re.findall(r"^opaque size (\d+)$", first.stderr, re.M)}
        starts = sorted(size for size in sizes if size >= LEAST_SIZE) or sorted(sizes - {0, 1})
        plain = self.run("serial", Scale().settings)
        best, longest = Scale(), plain.seconds
        if starts and (self.has_sanitizer or self.compile("checked", *SANITIZERS)):
            for start in sorted({*starts[:2], *starts[-2:]}):
                scale, seconds = self.grow(start, plain)
                if seconds > longest:
                    best, longest = scale, seconds
                if longest >= LEAST_SECONDS:
                    break
        return best

    def difference(self, scale: Scale) -> str:
        statuses, files = [], []
        for name in ("serial", "offloaded"):
            files.append(self.folder / f"{name}.record")
            files[-1].touch()
            statuses.append(self.run(name, scale.settings | {"CHECK_FILE": str(files[-1])}).status)
        if statuses[1] is None:
            return f"no answer in {TIMEOUT_SECONDS} s"
        if statuses[0] != statuses[1]:
            return f"exit status {statuses[1]}, should be {statuses[0]}"
        return next(records.differences(files[0], files[1], TOLERANCE), "")

    def race(self, scale: Scale) -> tuple[float, float]:
        """The best time of each build. Taking turns cancels a drift in the machine's speed."""
        serial = auto = math.inf
        for rounds in range(1, MOST_ROUNDS + 1):
            serial = min(serial, self.run("serial", scale.settings).seconds)
            auto = min(auto, self.run("offloaded", scale.settings).seconds)
            is_close = allowed(serial) < auto < 2 * allowed(serial)
            if rounds >= LEAST_ROUNDS and not is_close:
                break
        return serial, auto


def allowed(serial: float) -> float:
    """A program that cannot grow may add what one of the least length may."""
    return serial + (MOST_RATIO - 1) * max(serial, LEAST_SECONDS)


def measure(paths: list[Path], build: Path, cflags: str, failures: list[str]) -> Iterator[Table]:
    table = Table(
        "Whole programs under `auto` with no history, in ms",
        ["Program", "Sizes times", "Serial", "auto", "auto / serial", "Target"],
    )
    ratios, short, missed, unbuilt = [], 0, [], []
    for source in testcases.programs_in(paths):
        name = testcases.name_of(source)
        print(f"Timing {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            program = Program(source, build.resolve(), cflags, Path(folder))
            if not (
                program.compile("offloaded", *program.plugin_flags) and program.compile("serial")
            ):
                unbuilt.append(name)
                continue
            scale = program.find_scale()
            if difference := program.difference(scale):
                failures.append(
                    f"{name}, sizes from {scale.start} times {scale.factor}: {difference}"
                )
                continue
            serial, auto = program.race(scale)
        is_short, is_met = serial < LEAST_SECONDS, auto <= allowed(serial)
        short += is_short
        ratios += [] if is_short else [auto / serial]
        missed += [] if is_met else [name]
        times = (number(serial, 1e3), number(auto, 1e3), number(auto / serial))
        verdict = ("met" if is_met else "missed") + ", short" * is_short
        table.add(name, number(scale.factor), *times, verdict)
    table.note = (
        f"{len(table.rows) - len(missed)} of {len(table.rows)} met the target of {MOST_RATIO} times"
        f" the serial time. {short} could not be scaled to {LEAST_SECONDS * 1e3:.0f} ms, and may "
        f"add {allowed(0) * 1e3:.0f} ms. Among the others, the highest ratio is "
        f"{number(max(ratios, default=None))}. Missed: {', '.join(missed) or 'none'}. "
        f"Do not compile: {', '.join(unbuilt) or 'none'}."
    )
    yield table
