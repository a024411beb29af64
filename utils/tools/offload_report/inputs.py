"""Reads the report, the compiler's remarks and the source files."""

import glob
import json
import os
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import]

Record = dict[str, Any]
Place = tuple[str, int]


@dataclass(frozen=True)
class Remark:
    kind: str  # Passed, Missed, Analysis or Failure.
    name: str
    text: str


Remarks = dict[Place, list[Remark]]


def place_of(record: Record) -> Place:
    return os.path.normpath(record["file"]), int(record["line"])


def read_remarks(paths: list[Path]) -> Remarks:
    remarks: Remarks = defaultdict(list)
    for path in paths:
        # Under -flto the linker writes app-opt.ld.yaml.
        for file in sorted(path.rglob("*[.-]opt*.yaml")) if path.is_dir() else [path]:
            # A file holds every pass's remarks, and parsing them all would be slow.
            for document in file.read_text(errors="replace").split("\n...\n"):
                tag, _, body = document.partition("\n")
                if body.split(maxsplit=2)[:2] != ["Pass:", "offload"]:
                    continue
                fields = yaml.load(body, yaml.BaseLoader)
                if where := fields.get("DebugLoc"):
                    text = "".join(next(iter(part.values())) for part in fields["Args"])
                    place = place_of({"file": where["File"], "line": where["Line"]})
                    remarks[place].append(Remark(tag.partition("!")[2], fields["Name"], text))
    return remarks


@cache
def source_of(file: str, folder: Path) -> list[str]:
    """The file's lines, or none if it cannot be read."""
    path = folder / file
    try:
        text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except OSError:
        return []
    return text.removesuffix("\n").split("\n") if text else []


def merge_records(records: list[Record]) -> Record:
    """Ranks run side by side, so times are the slowest rank's, and counts add up."""
    merged = dict(records[0])
    for field, first in records[0].items():
        values = [record[field] for record in records if field in record]
        if isinstance(first, list):
            merged[field] = merge_lists([entry for value in values for entry in value])
        elif field.endswith("seconds") or field == "max_work_items":
            merged[field] = max(values)
        elif field == "device":
            merged[field] = ",".join(dict.fromkeys(values))
        elif type(first) is int and field != "line":
            merged[field] = sum(values)
    return merged


def merge_lists(entries: list[Record]) -> list[Record]:
    alike: dict[tuple[Any, ...], list[Record]] = defaultdict(list)
    for entry in entries:
        alike[tuple(entry.get(key) for key in ("file", "line", "function", "reason"))].append(entry)
    return [merge_records(group) for group in alike.values()]


def merge_ranks(reports: list[Record]) -> Record:
    """The timeline is the first rank's, and each cost that of the rank where it is greatest."""
    # A larger job may have left more files.
    size = reports[0]["ranks"]
    reports = [report for report in reports[:size] if report["ranks"] == size]
    regions = merge_lists([region for report in reports for region in report["regions"]])
    merged = {**reports[0], "regions": regions, "merged": len(reports)}
    if "costs" in merged:
        costs = [cost for report in reports for cost in report["costs"]]
        costs.sort(key=lambda cost: float(cost["seconds"]))
        merged["costs"] = list({(place_of(cost), cost["kind"]): cost for cost in costs}.values())
    return merged


def read_report(path: Path) -> Record:
    """The report, or the ranks' reports if they are newer."""
    ranks = {
        int(number): file
        for file in path.parent.glob(glob.escape(path.name) + ".rank*")
        if (number := file.suffix.removeprefix(".rank")).isdecimal()
    }
    if not ranks or (path.exists() and path.stat().st_mtime > ranks[min(ranks)].stat().st_mtime):
        report: Record = json.loads(path.read_bytes())
    else:
        report = merge_ranks([json.loads(ranks[rank].read_bytes()) for rank in sorted(ranks)])
    if report["version"] != 1:
        raise ValueError(f"its version is {report['version']}, and this tool reads 1")
    return report
