"""The report for a terminal."""

import re
from collections.abc import Iterator
from pathlib import Path

from . import notes
from .inputs import Record, Remarks, place_of, source_of
from .notes import Note

COLOURS = {"parallel": "32", "serial": "31", "copy": "33", "fix": "33", "heading": "1"}
CONTEXT_LINES = 4
MOST_COSTS = 5


def for_terminal(line: Note, coloured: bool) -> str:
    # A file's name or text must not steer the terminal.
    text = re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", line.text)
    colour = COLOURS.get(line.kind) if coloured else None
    return f"\033[{colour}m{text}\033[0m" if colour else text


def plain(text: str) -> Note:
    return Note("", text)


def region_lines(region: Record, source: list[str]) -> range:
    """From the marker to the end of its block, or to the first exit_gpu in that block."""
    first, depth = region["line"], 0
    for number, text in enumerate(source[first:], first + 1):
        depth += text.count("{") - text.count("}")
        if depth < 0 or (depth == 0 and "exit_gpu" in text):
            return range(first, number + 1)
    return range(first, first + 1)


def listing(region: Record, remarks: Remarks, folder: Path) -> Iterator[Note]:
    """The region's own lines, and those around each note in the functions that it calls."""
    by_place = notes.region_notes(region, remarks)
    home = place_of(region)[0]
    shown: dict[str, set[int]] = {home: set(region_lines(region, source_of(home, folder)))}
    for (file, line), found in by_place.items():
        if found and line not in shown.setdefault(file, set()):
            shown[file].update(range(line, line + CONTEXT_LINES))
    for file, lines in shown.items():
        source, previous = source_of(file, folder), None
        if not source:
            yield plain(f"  {file} (not found; --source names the compiler's folder)")
        elif file != home:
            yield plain(f"  {file}")
        for line in sorted(lines):
            found = by_place.get((file, line)) or notes.remark_notes(remarks.get((file, line), []))
            text = source[line - 1].expandtabs() if 0 < line <= len(source) else None
            if text is None and not found:
                continue
            if previous is not None and line > previous + 1:
                yield plain("    ...")
            previous, text = line, text or ""
            yield plain(f"{line:7} | {text}".rstrip())
            indent = " " * (len(text) - len(text.lstrip()))
            for note in found:
                mark = {"fix": "  try: ", "more": "  "}.get(note.kind, "^ ")
                yield Note(note.kind, f"{'':7} | {indent}{mark}{note.text}")


def next_steps(report: Record) -> Iterator[Note]:
    total = sum(region["seconds"] for region in report["regions"])
    for index, cost in enumerate(notes.greatest_costs(report, MOST_COSTS)):
        if not index:
            yield Note("heading", f"What cost the most, of {notes.duration(total)} in regions")
        cause = f" (see {notes.name_of(cost['cause'])})" if "cause" in cost else ""
        time = notes.duration(cost["seconds"])
        yield plain(f"{time:>9}  {notes.name_of(cost)}: {cost['detail']}{cause}")
        yield Note("fix", f"{'':9}  try: {cost['fix']}")


def render(report: Record, remarks: Remarks, folder: Path) -> Iterator[Note]:
    if "merged" in report:
        yield plain(notes.ranks_line(report))
    if not report["regions"]:
        yield plain("No region ran.")
    yield from next_steps(report)
    for index, region in enumerate(notes.regions_by_time(report)):
        if index or report.get("costs"):
            yield plain("")
        yield Note("heading", f"{region['file']}:{region['line']}: region in {region['function']}")
        yield plain(f"  {notes.summary(region)}")
        yield from listing(region, remarks, folder)
