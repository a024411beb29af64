"""What a run's report says about the programs: which nests ran in parallel, and any cliff."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .model import Program, Statement
from .programs import source_lines


@dataclass
class Verdict:
    fault: str = ""  # What went wrong, in a word that stays the same while reducing.
    detail: str = ""
    is_void: bool = False  # It fails without the plugin too, so it shows nothing.
    nests: int = 0
    parallel_nests: int = 0
    reasons: list[str] = field(default_factory=list)


class Report:
    def __init__(self, programs: list[Program], regions: list[dict[str, Any]]) -> None:
        self.regions = regions
        self.lines: dict[Statement, range] = {}
        for number, (_, statement) in enumerate(source_lines(programs), 1):
            if statement:
                first = self.lines[statement].start if statement in self.lines else number
                self.lines[statement] = range(first, number + 1)
        self.starting_at = {lines.start: lines for lines in self.lines.values()}

    def entries(self, name: str) -> Iterator[dict[str, Any]]:
        return (entry for region in self.regions for entry in region[name])

    def total(self, name: str, count: str, statement: Statement) -> int:
        return sum(e[count] for e in self.entries(name) if e["line"] in self.lines[statement])

    def reasons(self, nest: Statement) -> list[str]:
        """Why loops in or around it ran serially."""
        lines = self.lines[nest]
        return [
            loop["reason"]
            for loop in self.entries("serial_loops")
            if loop["line"] in lines or lines.start in self.starting_at.get(loop["line"], ())
        ]

    def refusals(self, nest: Statement) -> list[str]:
        """Under a sanitizer, a loop that prints gives way to the nest inside it."""
        has_launched = self.total("units", "launches", nest) > 0
        return [why for why in self.reasons(nest) if why != "replaced-function" or not has_launched]

    def faults(self, is_hindered: bool) -> Iterator[tuple[str, str]]:
        for region in self.regions:
            if region["mismatches"]:
                yield "false alarm", f"OFFLOAD_VERIFY objects to the region at {region['line']}"
        for statement, lines in self.lines.items():
            for most, name, count, what in (
                (statement.most_launches, "units", "launches", "launches"),
                (statement.most_fetches, "host_syncs", "runs", "fetches"),
            ):
                if most and (found := self.total(name, count, statement)) > most:
                    yield f"too many {what}", f"{found} for line {lines.start}"
            if statement.must_be_parallel and not is_hindered and (why := self.refusals(statement)):
                yield "false refusal", f"line {lines.start} ran serially: {why[0]}"

    def count_parallel(self) -> Verdict:
        """A nest counts if its region launched and no loop in or around it ever ran serially."""
        verdict, marker = Verdict(), 0
        for statement, lines in self.lines.items():
            if statement.text == "enter_gpu();":
                marker = lines.start
            if statement.is_nest:
                launched = any(
                    r["line"] == marker and r["max_work_items"] > 1 for r in self.regions
                )
                reasons = self.reasons(statement)
                verdict.nests += 1
                verdict.parallel_nests += launched and not reasons
                verdict.reasons += reasons[:1] or ([] if launched else ["nothing launched"])
        return verdict
