"""A generated program, and the arithmetic that keeps it free of undefined behaviour.

Sizes are arguments that the compiler cannot see but the generator knows. Every
integer expression carries its range in each call, each access widens its
array's range, and memory is laid out last, to fit.

Data is unsigned, so it wraps. Floating-point data holds small whole numbers, so
its sums are exact in any order and results can be compared bit for bit.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

Range = tuple[int, int]
SIZE_NAMES = ("len", "n", "m", "k", "ld", "gap", "steps", "ticks", "many")
CALLS = 3


@dataclass(frozen=True)
class Index:
    """An integer expression and, for each call, bounds on its value."""

    text: str
    ranges: tuple[Range, ...]

    @staticmethod
    def within(text: str, low: int, high: int) -> "Index":
        return Index(text, ((low, high),) * CALLS)

    def combine(self, other: "Index | int", text: str, apply: Callable[[int, int], int]) -> "Index":
        right = Index.within(str(other), other, other) if isinstance(other, int) else other
        corners = [
            [apply(x, y) for x in xs for y in ys]
            for xs, ys in zip(self.ranges, right.ranges, strict=True)
        ]
        return Index(text.format(self, right), tuple((min(c), max(c)) for c in corners))

    def __add__(self, other: "Index | int") -> "Index":
        if isinstance(other, int) and other <= 0:
            return self - -other if other else self
        return self.combine(other, "({} + {})", int.__add__)

    def __sub__(self, other: "Index | int") -> "Index":
        return self.combine(other, "({} - {})", int.__sub__)

    def __mul__(self, other: "Index | int") -> "Index":
        return self.combine(other, "({} * {})", int.__mul__)

    def up_to(self, text: str) -> "Index":
        """Another expression, whose value is between zero and this one."""
        return Index(text, tuple((0, max(high, 0)) for _, high in self.ranges))

    @property
    def low(self) -> int:
        return min(low for low, _ in self.ranges)

    @property
    def high(self) -> int:
        return max(high for _, high in self.ranges)

    def __str__(self) -> str:
        return self.text


@dataclass(eq=False)
class Array:
    name: str
    type: str
    reach: list[Range] = field(default_factory=lambda: [(0, 0)] * CALLS)

    def at(self, index: Index) -> str:
        self.reach = [
            (min(old[0], new[0]), max(old[1], new[1]))
            for old, new in zip(self.reach, index.ranges, strict=True)
        ]
        return f"{self.name}[{index}]"


@dataclass(frozen=True)
class Place:
    """Something that can be assigned to."""

    text: str
    type: str

    @property
    def is_real(self) -> bool:
        return self.type in ("float", "double")

    def __str__(self) -> str:
        return self.text


@dataclass(eq=False)
class Statement:
    text: str
    body: "list[Statement] | None" = None
    is_nest: bool = False  # Counts towards the share of loops that ran in parallel.
    is_fixed: bool = False  # The program needs it to be valid.
    # What the report must show, if anything.
    must_be_parallel: bool = False
    most_launches: int = 0
    most_fetches: int = 0

    def lines(self, depth: int) -> Iterator[tuple[str, "Statement"]]:
        indent = "  " * depth
        if self.body is None:
            yield indent + self.text, self
            return
        yield indent + f"{self.text} {{".lstrip(), self
        for statement in self.body:
            yield from statement.lines(depth + 1)
        yield indent + "}", self


@dataclass
class Program:
    seed: int
    functions: list[Statement]  # They hold the regions, and the last calls the others.
    driver: Statement  # Makes the data, calls the last function and prints digests.


def block(text: str, *body: "Statement | str") -> Statement:
    return Statement(text, [Statement(s) if isinstance(s, str) else s for s in body])


def fixed(text: str) -> Statement:
    return Statement(text, is_fixed=True)
