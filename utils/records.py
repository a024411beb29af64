"""Compares what two runs recorded through test/support/check.h."""

import array
import math
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

TOLERANCE = {"d": 1e-9, "f": 1e-5}


def read(path: Path) -> Iterator[tuple[str, str, bytes]]:
    with path.open("rb") as file:
        while header := file.readline():
            kind, size, name = header.decode().rstrip("\n").split(" ", 2)
            yield name, kind, file.read(int(size))


def first_difference(xs: Sequence[float], ys: Sequence[float], relative: float) -> int | None:
    # A sum that cancels keeps the absolute error of its terms.
    scale = statistics.median([abs(x) for x in xs if math.isfinite(x)] or [0])
    for i, (x, y) in enumerate(zip(xs, ys, strict=True)):
        close = math.isfinite(x) and abs(x - y) <= relative * (abs(x) + scale)
        if not (close or x == y or (math.isnan(x) and math.isnan(y))):
            return i
    return None


def differences(wanted: Path, got: Path, tolerance: float | None = None) -> Iterator[str]:
    left, right = list(read(wanted)), list(read(got))
    if [(n, k, len(data)) for n, k, data in left] != [(n, k, len(data)) for n, k, data in right]:
        yield "the recorded arrays differ in name or size"
        return
    for (name, kind, right_data), (_, _, data) in zip(left, right, strict=True):
        if data == right_data:
            continue
        xs, ys = array.array(kind, right_data), array.array(kind, data)
        relative = (tolerance or TOLERANCE[kind]) if kind in TOLERANCE else 0
        if (i := first_difference(xs, ys, relative)) is not None:
            yield f"{name}[{i}] is {ys[i]}, should be {xs[i]}"
