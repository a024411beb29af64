"""Nests that only some mappings make fast: fused, split, distributed, or shared by a work-group.

As in rewrites.py, a near miss differs in one subscript or operator.
"""

from collections.abc import Callable

from .model import Statement, block, fixed
from .rewrites import Rewritten


def upto(counter: str, end: str, first: str = "0") -> str:
    return f"for (int {counter} = {first}; {counter} < {end}; ++{counter})"


class Solver(Rewritten):
    def square(self, names: str, least: int, *body: Statement) -> list[Statement]:
        """Tables of side * side words around the statements."""
        tables = self.with_tables(names, "side * side + 1", "mix(q, salt) % 1000", *body)
        return [block("", fixed(f"const int side = {least} + (int)(salt % 7);"), *tables)]

    def combine(self, place: str, term: str) -> str:
        return self.either(
            [f"{place} += {term};", f"{place} -= {term};", f"{place} ^= {term};",
             f"{place} = {term} < {place} ? {term} : {place};",
             f"if ({term} & 1) {place} += {term};"],
            [f"{place} = {place} * 3 + {term};", f"{place} = {term} - {place};"],
        )  # fmt: skip

    def passes(self) -> list[Statement]:
        names, each = ["ta", "tb", "tc"], upto("p", "side * side")
        loops = []
        for _ in range(self.pick([2, 3, 4])):
            to, source = self.scope.random.sample(names, 2)
            at = self.pick(["p", "p", "p", "p + 1", "side * side - p"])
            loop = block(each, f"{to}[p] {self.pick(['=', '+='])} {source}[{at}] * 3;")
            loop.is_nest = True
            loops.append(loop)
        return self.square("ta tb tc", 9, *loops)

    def paths(self) -> list[Statement]:
        pivot = self.either(["h"], ["(side - 1 - h)", "u"])
        step = self.combine("ta[u * side + v]", f"(ta[u * side + h] + ta[{pivot} * side + v])")
        rows = block(upto("u", "side"), block(upto("v", "side"), step))
        return self.square("ta", 9, block(upto("h", "side"), rows))

    def intervals(self) -> list[Statement]:
        end = self.either(["u + h"], ["u + h + 1"])
        term = "(ta[u * side + v] + ta[(v + 1) * side + u + h])"
        splits = block(upto("v", end, "u"), self.combine("ta[u * side + u + h]", term))
        steps = block(upto("h", "side", "1"), block(upto("u", "side - h - 1"), splits))
        return self.square("ta", 36, steps)

    def triangular(self) -> list[Statement]:
        if self.chance(0.5):
            rows = self.either([upto("h", "side", "u + 1")], [upto("h", "side")])
            body = [block(rows, self.combine("tb[u * side + v]", "ta[h] * tb[h * side + v]"))]
        else:
            read = self.either(["tb"], ["tc"])
            both = block(upto("h", "u"), "tc[h * side + v] += tb[u * side + v] * ta[h];",
                         self.combine("part", f"{read}[h * side + v]"))  # fmt: skip
            body = [fixed("uint32_t part = v;"), both, Statement("tc[u * side + v] ^= part;")]
        nest = block(upto("u", "side"), block(upto("v", "side"), *body))
        return self.square("ta tb tc", 33, nest)

    def substitution(self) -> list[Statement]:
        row = block(upto("v", "u"), self.combine("part", "ta[u * side + v] * tb[v]"))
        after = self.pick(["tb[u] = part * 5;", "total = total * total + part, tb[u] = total;"])
        body = [fixed("uint32_t part = tb[u];"), row, Statement(after)]
        if self.chance(0.5):
            at = self.either(["v"], ["v / 2"])
            body.append(block(upto("v", "u"), f"tb[v] = tb[{at}] * 3 + part;"))
        return self.square("ta tb", 130, block(upto("u", "side"), *body))

    def product(self) -> list[Statement]:
        first, second = (self.pick([f"{x} * side + h", f"h * side + {x}"]) for x in "uv")
        end = self.pick(["side", "side", "u + 1"])
        step = self.combine("tc[u * side + v]", f"ta[{first}] * tb[{second}]")
        loops = [upto("v", end), upto("h", "side")]
        outer, inner = self.scope.random.sample(loops, 2)
        return self.square(
            "ta tb tc", 25, self.nest(upto("u", "side"), block(outer, block(inner, step)))
        )

    def steps(self) -> list[Statement]:
        """A grid in a time loop, in place or through a second one. It spans several tiles."""

        def cell(name: str) -> str:
            down, right = (self.pick([-2, -1, 0, 0, 1, 2]) for _ in range(2))
            row = self.either([f"(u + {down})"], [f"(u + {down})", "(side - 1 - u)"])
            return f"{name}[{row} * side + v + {right}]"

        def sweep(to: str, source: str) -> Statement:
            step = f"{to}[u * side + v] += {cell(source)} * 3 + ({cell(source)} ^ h);"
            return block(upto("u", "side - 2", "2"), block(upto("v", "side - 2", "2"), step))

        sweeps = self.pick([["ta ta"], ["tb ta", "ta tb"]])
        body = [sweep(*names.split()) for names in sweeps]
        return self.square("ta tb", 40, block(upto("h", "19"), *body))

    def generate(self) -> list[Statement]:
        kinds: list[Callable[[], list[Statement]]] = [
            self.passes, self.passes, self.paths, self.intervals, self.triangular,
            self.substitution, self.product, self.steps,
        ]  # fmt: skip
        return self.pick(kinds)()
