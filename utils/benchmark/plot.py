"""A dot plot of speed-ups, as SVG."""

import math
from xml.etree.ElementTree import Element, SubElement, tostring

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ["#999999", "#e69f00", "#0072b2", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000"]
WIDTH, LEFT, RIGHT, TOP, ROW = 760, 120, 730, 60, 20


def speedups(labels: list[str], series: dict[str, dict[str, float]]) -> str:
    """A row for each label, and a colour for each series, on a logarithmic axis."""
    powers = [0.0, 1.0, *(math.log2(v) for points in series.values() for v in points.values())]
    low, high = math.floor(min(powers)), math.ceil(max(powers))
    bottom = TOP + ROW * len(labels)
    svg = Element("svg", {
        "xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {WIDTH} {bottom + 25}",
        "font-family": "sans-serif", "font-size": "12",
    })  # fmt: skip

    def draw(tag: str, text: str | None = None, **attributes: object) -> None:
        names = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        SubElement(svg, tag, names).text = text

    def x_of(power: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * (power - low) / (high - low))

    def y_of(label: str) -> int:
        return TOP + ROW * labels.index(label) + ROW // 2

    draw("rect", width="100%", height="100%", fill="white")
    draw("text", "Speed-up over clang -O3 on one core", x=LEFT, y=18, font_size=15)
    for label in labels:
        draw("text", label, x=LEFT - 12, y=y_of(label) + 4, text_anchor="end")
        draw("line", x1=LEFT, x2=RIGHT, y1=y_of(label), y2=y_of(label), stroke="#eee")
    for power in range(low, high + 1):
        x = x_of(power)
        draw("line", x1=x, x2=x, y1=TOP, y2=bottom, stroke="#ddd" if power else "#333")
        tick = str(2**power) if power >= 0 else f"1/{2**-power}"
        draw("text", tick, x=x, y=bottom + 16, text_anchor="middle")
    for index, (name, points) in enumerate(series.items()):
        colour, x = COLOURS[index % len(COLOURS)], LEFT + 5 + 78 * index
        draw("circle", cx=x, cy=40, r=4.5, fill=colour)
        draw("text", name, x=x + 8, y=44)
        for label, value in points.items():
            draw("circle", cx=x_of(math.log2(value)), cy=y_of(label), r=4.5, fill=colour,
                 fill_opacity=0.85)  # fmt: skip
    return tostring(svg, encoding="unicode") + "\n"
