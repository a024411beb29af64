"""Tables of results, and how their numbers are written."""

from dataclasses import dataclass, field

MISSING = "–"


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    note: str = ""
    is_estimate: bool = False  # From the simulator's model, and not a measurement.

    def add(self, *cells: str) -> None:
        self.rows.append(list(cells))

    def markdown(self) -> str:
        title = f"## {'Estimated: ' if self.is_estimate else ''}{self.title}"
        if not self.rows:
            return f"{title}\n\nNo figures: {self.note}"
        widths = [max(map(len, cells)) for cells in zip(self.columns, *self.rows, strict=True)]
        lines = [
            "| " + " | ".join(map(str.ljust, row, widths)) + " |"
            for row in (self.columns, ["-" * width for width in widths], *self.rows)
        ]
        return "\n\n".join(filter(None, [title, "\n".join(lines), self.note]))


def number(value: float | None, scale: float = 1) -> str:
    """Three significant digits, with no exponent for large values."""
    if value is None:
        return MISSING
    value *= scale
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above is not None and below else None
