"""Loops of particular shapes, which random nests would almost never take."""

from collections.abc import Callable

from .model import Array, Index, Statement, block, fixed
from .nests import CELL, Loop, Nest, Scope, as_word

# Over three calls. A loop that launches or fetches for each iteration exceeds them by far.
MOST_LAUNCHES, MOST_FETCHES = 1000, 500


class Shape(Nest):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.type = "int"
        self.out, self.source = self.outputs[0], self.inputs[0]

    def over(self, size: str, more: int = 0) -> tuple[str, Index]:
        """A plain loop's head and counter, which later values may use."""
        name, extent = self.scope.new_name("i"), self.scope.sizes[size] + more
        self.loops.append(Loop((extent - 1).up_to(name), extent))
        return f"for (int {name} = 0; {name} < {extent}; ++{name})", self.loops[-1].variable

    def read(self, array: Array, index: Index) -> str:
        return as_word(self.scope.element(array, index))

    def stir(self, index: Index, word: str) -> Statement:
        """An update whose order matters."""
        place = self.scope.element(self.out, index)
        return self.assign(place, f"({as_word(place)} * 3 + {word})")

    # Floating point

    def rounding(self) -> list[Statement]:
        """Arithmetic that shows the rounding mode, denormals and fusing."""
        kind, f = self.pick([("double", ""), ("float", "f")])
        head, i = self.over("len")
        x, y, z = f"x[{i}]", f"y[{self.pick([i, i, f'picks[{i}]'])}]", f"z[{i}]"
        single = self.pick([f"{x} / {y}", f"{x} * {y}", f"{x} + {y}", f"sqrt{f}({x})"])
        # Not z - x * y: clang may or may not negate x first, which shows when rounding downward.
        fusable = self.pick([f"{x} * {y} + {z}", f"{z} + {x} * {y}", f"{x} * {y} - {y}"])
        loop = block(head, f"{z} = ORDERED({fusable}, ROUNDED({single}, {x}));")
        if self.chance(0.4):
            loop = block(head, f"{z} = ROUNDED({single}, {x});")
        elif self.chance(0.2):
            loop = block(head, f"z[0] = ORDERED(z[0] + {x}, z[0]);")
        names = fixed(f"{kind} *x = shape->x{f}, *y = shape->y{f}, *z = shape->z{f};")
        return [block("", names, loop)]

    def extreme(self) -> list[Statement]:
        """A reduction that must not start from NaN."""
        head, _ = self.over("len")
        operands = self.scope.random.sample(["peak", self.real()], 2)
        loop = block(head, f"peak = {self.pick(['fmax', 'fmax', 'fmin'])}({', '.join(operands)});")
        loop.is_nest = True
        return [loop]

    # Pragmas that promise less than independence

    def simd(self) -> list[Statement]:
        head, i = self.over("len")
        ahead = self.pick([1, 2, 9])
        clause, target, origin = self.pick([("", i, i + ahead), (" safelen(8)", i + 8, i)])
        value = f"mix({self.read(self.out, origin)}, salt)"
        step = self.assign(self.scope.element(self.out, target), value)
        return [block(f'_Pragma("omp simd{clause}") {head}', step)]

    def worksharing(self) -> list[Statement]:
        """The team has one thread, so its iterations may share a work array."""
        head, i = self.over("len")
        work, schedule = self.scope.new_name("work"), self.pick(["dynamic", "guided", "static"])
        fill = block(
            "for (int q = 0; q < k; ++q)", f"{work}[q] += q + {self.read(self.source, i)};"
        )
        use = self.assign(self.scope.element(self.out, i), f"{work}[{i} % (k + 1)]")
        loop = block(f'_Pragma("omp for schedule({schedule})") {head}', fill, use)
        return [fixed(f"uint32_t *{work} = (uint32_t *)calloc(k + 1, 4);"), loop,
                fixed(f"free({work});")]  # fmt: skip

    # Memory

    def unread_page(self) -> list[Statement]:
        head, i = self.over("len")
        name = self.scope.new_name("closed")
        load = self.assign(self.scope.element(self.out, i), f"{name}[{self.pick(['0', 'gap'])}]")
        return [fixed(f"const uint32_t *{name} = shape->closed;"),
                block(head, block(f"if (picks[{i}] < 0)", load))]  # fmt: skip

    def coefficient(self) -> list[Statement]:
        """Each iteration reads one element, which the host may read for them beforehand."""
        head, i = self.over("len")
        value = f"({self.read(self.source, Index.within('0', 0, 0))} * {i} + 1)"
        loop = block(head, self.assign(self.scope.element(self.out, i), value))
        loop.is_nest = True
        return [loop]

    def tally(self) -> list[Statement]:
        """Sums into fresh memory, between calls. Nothing overlaps, so it must run in parallel."""
        head, i = self.over("len", more=40)
        name, t = self.scope.new_name("tally"), self.scope.new_name("t")
        kind = self.pick(["double", "uint32_t"])
        before = [f"{kind} *{name} = ({kind} *)calloc(steps + 1, sizeof *{name});"]
        if self.chance(0.6):  # Its address is known elsewhere, as a vector's is.
            before.append(f"watched = (uint32_t *)&{name};")
        loop = block(head, f"{name}[{t}] += {self.read(self.source, i)} & 255;")
        loop.is_nest = loop.must_be_parallel = True
        steps = block(f"for (int {t} = 0; {t} < steps; ++{t})", loop,
                      f'printf("%u\\n", (uint32_t){name}[{t}]);')  # fmt: skip
        return [*map(fixed, before), steps, fixed(f"free({name});")]

    def host_loop(self, size: str) -> tuple[str, Index]:
        """Its step varies, which keeps it on the host."""
        head, row = self.over(size)
        return head.replace(f"++{row}", f"{row} += 1 + {row} / 30"), row

    def row_by_row(self) -> list[Statement]:
        outer, row = self.host_loop("n")
        inner, column = self.over("m")
        inner = inner.replace("= 0", f"= {self.pick(['0', f'{row} + 1'])}")
        place = self.scope.element(self.out, row * self.scope.sizes["ld"] + column)
        return [block(outer, block(inner, self.assign(place, self.word(1))))]

    def separate_rows(self) -> list[Statement]:
        name, n, m = self.scope.new_name("rows"), self.scope.sizes["n"], self.scope.sizes["m"]
        outer, row = self.host_loop("n") if self.chance(0.3) else self.over("n")
        inner, column = self.over("m")
        each, cell = f"for (int q = 0; q < {n}; ++q)", f"{name}[{row}][{column}]"
        return [
            fixed(f"uint32_t *{name}[{n.high + 1}];"),
            fixed(f"{each} {name}[q] = (uint32_t *)calloc({m} + 1 + q % 3, 4);"),
            block(outer, block(inner, f"{cell} {self.pick(['=', '+='])} {self.word(1)};")),
            block(outer, block(inner, f"total += {cell} * {column};")),
            fixed(f"{each} free({name}[q]);"),
        ]

    def few_updates(self) -> list[Statement]:
        outer, _ = self.host_loop("n")
        inner, i = self.over("k")
        last = self.pick([1023, 8191])
        where = Index.within(f"(mix({self.word(0)}, {i}) & {last})", 0, last)
        return [block(outer, block(inner, self.update(self.scope.element(self.out, where))))]

    # Cliffs

    def tiny_inner_loops(self) -> list[Statement]:
        """The outer loop is refused, or fails its test."""
        outer, v = self.over("many")
        inner, q = self.over("k")
        k = self.scope.sizes["k"]
        slot = Index.within(f"(int)({self.read(self.source, v)} & 15)", 0, 15)
        skip = f"while ({v} + 1 < many && {self.read(self.source, v + 1)} % 3) ++{v};"
        loop = self.pick([
            block(outer, block(inner, self.stir(slot * k + q, f"(uint32_t){v}"))),
            block(outer, f"salt = mix(salt, {v});", block(inner, self.stir(q, "salt"))),
            block(outer, f"total += {self.read(self.source, v)};", skip),
        ])  # fmt: skip
        loop.most_launches = MOST_LAUNCHES
        return [loop]

    def shuffle(self) -> list[Statement]:
        """Host code touches scattered elements that a kernel has just written."""
        head, i = self.over("many")
        fill = block(head, self.assign(self.scope.element(self.out, i), f"mix({i}, salt)"))
        fill.is_nest = True
        here, there = self.out.at(i), self.out.at(i.up_to(f"salt % ({i} + 1)"))
        swap = f"{{ {self.out.type} held = {here}; {here} = {there}; {there} = held; }}"
        if self.out.type == CELL:  # An assignment need not copy the padding.
            swap = f"memmove(&{here}, &{there}, sizeof {here});"
        loop = block(head, f"salt = mix(salt, {i});", swap)
        loop.most_fetches = MOST_FETCHES
        return [fill, loop]

    def long_chain(self) -> list[Statement]:
        """A serial loop of many accesses that depend on data, which must compile in good time."""
        head, _ = self.over("k")
        where = Index.within("(salt >> 26)", 0, 63)
        body = []
        for step in range(self.pick([20, 50, 200])):
            body.append(Statement(f"salt = salt * 5 + {step} + {self.read(self.source, where)};"))
            body.append(self.stir(where, "salt"))
        return [block(head, *body)]

    def generate(self) -> list[Statement]:
        kinds: dict[Callable[[], list[Statement]], float] = {
            self.rounding: 24, self.extreme: 8, self.simd: 12, self.worksharing: 8,
            self.unread_page: 6, self.tally: 7, self.row_by_row: 6, self.separate_rows: 6,
            self.few_updates: 6, self.tiny_inner_loops: 10, self.shuffle: 6, self.long_chain: 0.5,
            self.coefficient: 6,
        }  # fmt: skip
        return self.scope.random.choices(list(kinds), list(kinds.values()))[0]()


class ShortNest(Nest):
    """One of the launches of a long time loop, whose arguments change with the step."""

    def __init__(self, scope: Scope, step: Index) -> None:
        super().__init__(scope)
        if self.chance(0.7):
            self.locals += [f"(uint32_t){step}"] * 3
            self.locals.append(as_word(scope.element(self.inputs[0], step)))

    def statements(self) -> list[Statement]:
        """Mostly stores: a reduction makes the host wait, which ends a batch of launches."""
        if self.chance(0.25):
            return super().statements()
        place = self.own_element()
        value = f"({as_word(place)} * 3 + {self.word(1)} + {self.pick(self.locals or ['1'])})"
        return [self.assign(place, value)]

    def generate(self) -> list[Statement]:
        nest = self.loop([self.scope.sizes[name] for name in self.pick(["n", "m", "n", "kn"])])
        nest.is_nest = True
        return [*self.before, nest]
