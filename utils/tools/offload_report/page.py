"""The report as one web page, which needs no script and no other file.

All text reaches the page through `tag`, which escapes whatever is not Markup.
"""

import html
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from . import notes
from .inputs import Place, Record, Remarks, place_of, source_of
from .notes import Note, duration

MOST_COSTS = 8
CONTEXT_LINES = 6
# The report's lanes, each with its label and the kind of note whose colour it has.
LANES = {
    "startup": ("Start-up", "host"),
    "unit": ("Kernels", "parallel"),
    "to device": ("Copies to device", "copy"),
    "from device": ("Copies back", "copy"),
    "serial": ("Serial loops", "serial"),
}
COST_KINDS = {
    "serial-loop": "serial",
    "host-loop": "serial",
    "unit": "parallel",
    "host-sync": "copy",
    "copies": "copy",
}


class Markup(str):
    """HTML, as opposed to text."""


def tag(name: str, *children: str | Iterable[str], **attributes: str) -> Markup:
    parts = [part for child in children for part in ([child] if isinstance(child, str) else child)]
    inside = "".join(part if isinstance(part, Markup) else html.escape(part) for part in parts)
    named = "".join(f' {key.rstrip("_")}="{html.escape(text)}"' for key, text in attributes.items())
    return Markup(f"<{name}{named}>{inside}</{name}>")


def is_page(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(256).lstrip().lower().startswith((b"<!doctype html", b"<html"))


def percent(part: float, whole: float) -> str:
    return f"{min(100 * part / whole, 100) if whole > 0 else 0:.3f}%"


class Page:
    def __init__(self, report: Record, remarks: Remarks, folder: Path) -> None:
        self.report, self.folder = report, folder
        self.regions = notes.regions_by_time(report)
        self.total = sum(region["seconds"] for region in self.regions)
        self.notes: dict[Place, list[Note]] = defaultdict(list)
        for region in self.regions:
            heading = f"region in {region['function']}: {notes.summary(region)}"
            self.notes[place_of(region)].append(Note("host", heading))
            for place, found in notes.region_notes(region, remarks).items():
                self.notes[place] += found
        for cost in report.get("costs", []):
            for record in (cost, cost.get("cause", cost)):
                self.notes.setdefault(place_of(record), [])
        # Anchors are numbered, since a file's name may hold anything.
        self.files = {file: index for index, file in enumerate(dict(self.notes.keys()))}
        for place, said in remarks.items():
            found = notes.remark_notes(said)
            if found and place[0] in self.files and not self.notes.get(place):
                self.notes[place] = found

    def anchor(self, place: Place) -> str:
        return f"f{self.files[place[0]]}-{place[1]}"

    def link(self, record: Record) -> Markup:
        return tag("a", notes.name_of(record), href=f"#{self.anchor(place_of(record))}")

    def time(self, seconds: float, kind: str) -> Markup:
        bar = tag("div", class_=f"bar {kind}", style=f"width:{percent(seconds, self.total)}")
        return tag("td", duration(seconds), tag("div", bar, class_="track"), class_="time")

    def costs(self) -> Iterator[Markup]:
        rows = [
            tag(
                "tr",
                self.time(cost["seconds"], COST_KINDS.get(cost["kind"], "host")),
                tag("td", self.link(cost), class_="place"),
                tag(
                    "td",
                    cost["detail"],
                    [" (see ", self.link(cost["cause"]), ")"] if "cause" in cost else [],
                    tag("div", cost["fix"], class_="fix"),
                ),
            )
            for cost in notes.greatest_costs(self.report, MOST_COSTS)
        ]
        if rows:
            yield tag("h2", "What cost the most")
            yield tag("table", rows, id="costs")

    def timeline(self) -> Iterator[Markup]:
        yield tag("h2", "Timeline")
        slices = self.report.get("timeline")
        if not slices:
            yield tag("p", "This report has none. A new run with OFFLOAD_REPORT records one."
                      if slices is None else "No loop or copy took any time.")  # fmt: skip
            return
        start = min(each["start"] for each in slices)
        span = max(max(each["end"] for each in slices) - start, 1e-6)
        rows = [
            self.lane(label, kind, found, start, span)
            for lane, (label, kind) in LANES.items()
            if (found := [each for each in slices if each["lane"] == lane])
        ]
        unit = 10 ** math.floor(math.log10(span / 4))
        step = next(unit * k for k in (1, 2, 5, 10) if span / (unit * k) <= 9)
        ticks = (
            tag("span", duration(k * step) if k else "0", style=f"left:{percent(k * step, span)}")
            for k in range(int(span / step * 0.96) + 1)
        )
        rows.append(tag("tr", tag("th"), tag("td", tag("div", ticks, class_="axis")), tag("td")))
        yield tag("table", rows, id="timeline")
        yield tag("p", "A loop's bar in the Kernels lane includes the copies and the start-up that "
                  "it waited for. Point at a bar for its line; a pale one stands for many events "
                  "with gaps between them.", class_="hint")  # fmt: skip

    def lane(
        self, label: str, kind: str, slices: list[Record], start: float, span: float
    ) -> Markup:
        def bar(each: Record) -> Markup:
            length = each["end"] - each["start"]
            title = f"{each['name']}: {duration(each['busy'])}"
            title += f", {notes.size(each['bytes'])}" if each["bytes"] else ""
            title += f", in {each['events']:,} events" if each["events"] > 1 else ""
            fill = min(max(each["busy"] / length, 0.3), 1) if length > 0 else 1
            style = f"left:{percent(each['start'] - start, span)};width:{percent(length, span)}"
            attributes = {"class_": kind, "title": title, "style": f"{style};opacity:{fill:.2f}"}
            file, _, line = each["name"].rpartition(":")
            if line.isdecimal() and (place := place_of({"file": file, "line": line})) in self.notes:
                attributes["href"] = f"#{self.anchor(place)}"
            return tag("a", **attributes)

        busy = duration(sum(each["busy"] for each in slices))
        bars = tag("td", tag("div", map(bar, slices), class_="lane"))
        return tag("tr", tag("th", label), bars, tag("td", busy, class_="time"))

    def region_table(self) -> Iterator[Markup]:
        yield tag("h2", "Regions")
        yield tag(
            "table",
            (
                tag(
                    "tr",
                    self.time(region["seconds"], "host"),
                    tag("td", self.link(region), class_="place"),
                    tag("td", tag("code", region["function"]), ", ", notes.summary(region)),
                )
                for region in self.regions
            ),
            id="regions",
        )

    def line(self, place: Place, text: str) -> Markup:
        found = self.notes.get(place, [])
        seconds = sum(note.seconds for note in found)
        kind = max(found, key=lambda note: note.seconds).kind if found else ""
        indent = f"margin-left:{len(text) - len(text.lstrip())}ch"
        said = [tag("div", note.text, class_=f"note {note.kind}") for note in found]
        return tag(
            "tr",
            self.time(seconds, kind) if seconds else tag("td", class_="time"),
            tag("td", str(place[1]), class_="number"),
            tag("td", tag("pre", text), [tag("div", said, style=indent)] if said else []),
            **({"id": self.anchor(place)} if place in self.notes else {}),
        )

    def source(self, file: str) -> Iterator[Markup]:
        """The whole file, with the stretches that are far from any note folded away."""
        text = source_of(file, self.folder)
        marked = {line for name, line in self.notes if name == file}
        near = {line + step for line in marked for step in range(-2, CONTEXT_LINES)}
        yield tag("h3", file)
        if not text:
            yield tag("p", "Not found; --source names the compiler's folder.", class_="hint")
        numbers = sorted(marked | set(range(1, len(text) + 1)))
        for is_near, group in groupby(numbers, near.__contains__):
            lines = list(group)
            rows = (
                self.line(
                    (file, line), text[line - 1].expandtabs(4) if 0 < line <= len(text) else ""
                )
                for line in lines
            )
            table = tag("table", rows, class_="source")
            label = tag("summary", f"lines {lines[0]} to {lines[-1]}")
            yield table if is_near or len(lines) <= CONTEXT_LINES else tag("details", label, table)

    def body(self, name: str) -> Iterator[Markup]:
        yield tag("h1", f"Offload report: {name}")
        if not self.regions:
            yield tag("p", "No region ran.")
            return
        devices = [f"{each['name']} ({each['model']})" for each in self.report.get("devices", [])]
        yield tag("p", f"{duration(self.total)} in {notes.counted(len(self.regions), 'region')}",
                  f", on {', '.join(devices)}. " if devices else ", with no kernel. ",
                  notes.ranks_line(self.report) if "merged" in self.report else "")  # fmt: skip
        yield from self.costs()
        yield from self.timeline()
        yield from self.region_table()
        yield tag("h2", "Source")
        for file in self.files:
            yield from self.source(file)


def render(report: Record, remarks: Remarks, folder: Path, name: str) -> str:
    head = tag(
        "head",
        Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">'),
        tag("title", f"Offload report: {name}"),
        tag("style", Markup(Path(__file__).with_name("page.css").read_text())),
    )
    body = tag("body", Page(report, remarks, folder).body(name))
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"
