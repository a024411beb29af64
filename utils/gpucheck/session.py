"""What a check works with: the pack, its section of the page, and its share of the time."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import project
from benchmark.runner import OutOfTime
from benchmark.table import Table

from .page import Page, Section

# Each process of a test starts the driver, and several may do so at once.
MOST_JOBS = 8


class Unavailable(Exception):
    """This host or this pack lacks what the check needs."""


@dataclass
class Session:
    folder: Path
    manifest: dict[str, Any]
    scratch: Path
    size: str
    simulator: Path | None
    page: Page
    section: Section
    deadline: float

    @property
    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTime
        return left

    def say(self, text: str) -> None:
        self.section.parts.append(text)
        self.page.save()

    def show(self, table: Table) -> None:
        self.say("#" + table.markdown())

    def execute(
        self, command: Sequence[str | Path], **settings: str
    ) -> subprocess.CompletedProcess[str]:
        """At the deadline, ends the command and all that it started."""
        limit = self.seconds_left
        with subprocess.Popen(
            command, env=project.environment(**settings), stdout=subprocess.PIPE, text=True,
            stderr=subprocess.PIPE, errors="replace", cwd=self.scratch, process_group=0,
        ) as process:  # fmt: skip
            try:
                output = process.communicate(timeout=limit)
            except subprocess.TimeoutExpired:
                raise OutOfTime from None
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        return subprocess.CompletedProcess(command, process.returncode, *output)

    def check_each(self, what: str, checks: Mapping[str, Callable[[], str]]) -> None:
        """Runs them side by side. Each returns what went wrong, if anything did."""
        passed, left = 0, list(checks)
        self.say("")
        with ThreadPoolExecutor(min(MOST_JOBS, len(os.sched_getaffinity(0)))) as pool:
            names = {pool.submit(check): name for name, check in checks.items()}
            for future in as_completed(names):
                with contextlib.suppress(OutOfTime):
                    if problem := future.result():
                        self.section.failures.append(f"{names[future]}: {problem}")
                    passed += not problem
                    left.remove(names[future])
                self.section.parts[-1] = f"{passed} of {len(checks)} {what} passed."
                self.page.save()
        if left:
            raise OutOfTime(", ".join(left))
