"""Words what happened at each line, for the terminal and for the page alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .inputs import Place, Record, Remark, Remarks, place_of


@dataclass(frozen=True)
class Note:
    # parallel, serial, host, copy or remark for a fate; fix or more for what follows one.
    kind: str
    text: str
    seconds: float = 0


def duration(seconds: float) -> str:
    """Three digits, as the runtime's table has."""
    if seconds <= 0:
        return "0 s"
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms")
    if seconds < 0.9995e-3:
        scale, unit = 1e6, "µs"
    scaled = seconds * scale
    return f"{scaled:.{0 if scaled >= 99.95 else 1 if scaled >= 9.995 else 2}f} {unit}"


def size(count: float) -> str:
    for scale, unit in ((1e9, "GB"), (1e6, "MB"), (1e3, "KB")):
        if count >= scale:
            return f"{count / scale:.1f} {unit}"
    return f"{count} B"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def name_of(record: Record) -> str:
    return "{}:{}".format(*place_of(record))


def cost(record: Record) -> str:
    parts = [duration(record["seconds"]), counted(record["launches"], "launch", "launches")]
    if record["bytes_to_device"] or record["bytes_from_device"]:
        parts += [
            f"{size(record['bytes_to_device'])} up",
            f"{size(record['bytes_from_device'])} down",
        ]
    return ", ".join(parts)


def summary(region: Record) -> str:
    text = f"{counted(region['calls'], 'call')} on {region['device']}: {cost(region)}"
    if region["startup_seconds"] >= 1e-3:
        text += f"; {duration(region['startup_seconds'])} of it was start-up"
    return text


def ranks_line(report: Record) -> str:
    return (
        f"{report['merged']} of {report['ranks']} ranks. "
        "Counts are their sums, and times the slowest rank's."
    )


def regions_by_time(report: Record) -> list[Record]:
    return sorted(report["regions"], key=lambda region: -float(region["seconds"]))


def greatest_costs(report: Record, most: int) -> list[Record]:
    return sorted(report.get("costs", []), key=lambda cost: -float(cost["seconds"]))[:most]


@cache
def runtime_advice() -> dict[str, str]:
    """By reason, for reports that were written without any."""
    table = re.sub(r'"\s+"', "", Path(__file__).with_name("Advice.def").read_text())
    return dict(re.findall(r'^ADVICE\("([^"]*)",\s*"[^"]*",\s*"([^"]*)"\)', table, re.MULTILINE))


def runs_and_time(record: Record) -> str:
    runs = counted(record["runs"], "run")
    return f"{runs}, {duration(record['seconds'])}" if "seconds" in record else runs


def unit_notes(unit: Record) -> Iterator[Note]:
    failed = unit.get("failed_runs", 0)
    fate = "tried and discarded" if failed == unit["runs"] else "parallel"
    head = f"{fate} on {unit['device']}, {counted(unit['runs'], 'run')}: {cost(unit)}"
    yield Note("parallel" if fate == "parallel" else "host", head, unit["seconds"])
    if 0 < failed < unit["runs"]:
        yield Note("more", f"{failed:,} of those runs were discarded")
    if unit["choice"]:
        yield Note("more", f"chosen: {unit['choice']}")
    if unit["transfer_seconds"] > unit["kernel_seconds"]:
        yield Note("fix", "copies cost more than kernels here; widen the region over more "
                   "work on these arrays, or keep them with offload_map")  # fmt: skip


def loop_notes(loop: Record, fate: str, remarks: list[Remark]) -> Iterator[Note]:
    why, fix = loop.get("detail", ""), loop.get("fix")
    if fix is None:
        # The compiler's remark is "loop stays serial: why; what to change".
        said = next((remark.text for remark in remarks if remark.name == loop["reason"]), "")
        told, _, fix = said.partition(": ")[2].partition("; ")
        why, fix = told or why, fix or runtime_advice().get(loop["reason"], "")
    head = f"{fate}, {runs_and_time(loop)} [{loop['reason']}]"
    yield Note("serial", f"{head}: {why}" if why else head, loop.get("seconds", 0))
    if "cause" in loop:
        yield Note("more", f"see {name_of(loop['cause'])}")
    yield Note("fix", fix or "compile with -Rpass-missed=offload for the cause")


def host_loop_notes(loop: Record) -> Iterator[Note]:
    if loop["time_loop"]:
        text = f"drives the offloaded loops inside it; its own code: {runs_and_time(loop)}"
        yield Note("host", text, loop["seconds"])
    else:
        yield from loop_notes(loop, "serial around offloaded loops", [])


def sync_notes(sync: Record) -> Iterator[Note]:
    text = f"host code pulled back {size(sync['bytes'])} in {runs_and_time(sync)}"
    yield Note("copy", text, sync.get("seconds", 0))
    if sync["runs"] > 1 and sync["bytes"] > 1e6:
        yield Note("fix", "do this less often, or after the region")


def region_notes(region: Record, remarks: Remarks) -> dict[Place, list[Note]]:
    notes: dict[Place, list[Note]] = {place_of(region): []}

    def at(record: Record) -> list[Note]:
        return notes.setdefault(place_of(record), [])

    for unit in region["units"]:
        at(unit).extend(unit_notes(unit) if unit["launches"] else [])
    for loop in region["serial_loops"]:
        at(loop).extend(loop_notes(loop, "serial", remarks.get(place_of(loop), [])))
    wholly_serial = {place_of(loop) for loop in region["serial_loops"]}
    for loop in region.get("host_loops", []):
        at(loop).extend([] if place_of(loop) in wholly_serial else host_loop_notes(loop))
    for sync in region["host_syncs"]:
        at(sync).extend(sync_notes(sync))
    return notes


def remark_notes(said: list[Remark]) -> list[Note]:
    """For a loop with no entry in the report, which is inside another or never ran."""
    texts = dict.fromkeys(remark.text for remark in said if remark.kind != "Analysis")
    return [Note("remark", text) for text in texts]
