"""Random loop nests."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from .model import Array, Index, Place, Statement, block, fixed

CELL = "struct cell"
CELL_FIELDS = {"key": "uint32_t", "tag": "uint16_t", "weight": "double"}
INDUCTION_TYPES = ["int"] * 5 + ["long", "unsigned", "size_t"]


@dataclass
class Scope:
    """What the nests of one program share."""

    random: Random
    seed: int
    sizes: dict[str, Index]
    arrays: list[Array]
    # The length of the index tables: no loop runs further.
    table_size: Index
    is_dense: bool
    is_mapped: bool
    rewritten_share: float = 0  # Of the loops that need a transform.
    names: int = 0
    callees: list[Statement] = field(default_factory=list)

    def new_name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def element(self, array: Array, index: Index) -> Place:
        if array.type != CELL:
            return Place(array.at(index), array.type)
        name = self.random.choice(list(CELL_FIELDS))
        return Place(f"{array.at(index)}.{name}", CELL_FIELDS[name])


@dataclass
class Loop:
    variable: Index
    extent: Index


def as_word(place: Place) -> str:
    return f"(uint32_t)(uint64_t){place}" if place.is_real else f"(uint32_t){place}"


class Nest:
    """Mostly parallel, so that kernels run; sometimes not quite, so that checks are tested."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.pick, self.chance = scope, scope.random.choice, scope.chance
        self.type = self.pick(INDUCTION_TYPES)
        arrays = scope.random.sample(scope.arrays, len(scope.arrays))
        self.outputs, self.inputs = arrays[:2], arrays[2:]
        self.loops: list[Loop] = []
        self.locals: list[str] = []
        self.owners: dict[tuple[Array, int], Index] = {}
        self.before: list[Statement] = []

    # Subscripts

    def valid(self, index: Index) -> Index:
        """A negative subscript of an unsigned type would wrap far past the array."""
        return (
            index + -index.low if index.low < 0 and self.type in ("unsigned", "size_t") else index
        )

    def flat(self, loops: list[Loop]) -> Index:
        """Different for each iteration, unless a call makes `ld` too short."""
        index: Index | None = None
        for loop in loops:
            term = loop.extent - 1 - loop.variable if self.chance(0.1) else loop.variable
            row = self.pick([loop.extent] * 4 + [loop.extent + 2, self.scope.sizes["ld"]])
            index = term if index is None else index * row + term
        assert index
        return index * self.pick([2, 3]) if self.chance(0.12) else index

    def shuffled_loops(self) -> list[Loop]:
        shuffle = self.chance(0.2)
        return self.scope.random.sample(self.loops, len(self.loops)) if shuffle else self.loops

    def owner(self, array: Array) -> Index:
        key = array, len(self.loops)
        if key not in self.owners:
            index = self.flat(self.shuffled_loops()) + self.pick([0, 0, 0, 1, 5])
            self.owners[key] = self.valid(index)
        return self.owners[key]

    def through(self, table: str) -> Index:
        return (self.scope.table_size - 1).up_to(f"{table}[{self.pick(self.loops).variable}]")

    def wrapped(self) -> Index:
        offset = self.pick(["1", "gap", "200"])
        return Index.within(f"(uint8_t)({self.pick(self.loops).variable} + {offset})", 0, 255)

    def any_subscript(self) -> Index:
        loop, other, gap = self.pick(self.loops), self.pick(self.loops), self.scope.sizes["gap"]
        i, size, step = loop.variable, loop.extent, self.pick([-2, -1, 1, 2])
        forms: list[tuple[float, Callable[[], Index]]] = [
            (8, lambda: self.flat(self.shuffled_loops()) + self.pick([0, 0, step])),
            (3, lambda: self.flat([loop, other] if loop is not other else [loop])),
            (2, lambda: self.pick([i + other.variable, i - other.variable, i + gap, i * gap])),
            (1, lambda: self.pick([gap, size, Index.within("3", 3, 3)])),
            (1, lambda: size.up_to(f"clamp((int){i} + {step}, {size})")),
            (1, lambda: size.up_to(f"({i} + {abs(step)}) % ({size} + 1)")),
            (1, lambda: i.up_to(self.pick([f"{i} / 2", f"{i} >> 2", f"({i} & 6)"]))),
            (1, lambda: self.through(self.pick(["order", "picks"]))),
            (0.5, lambda: Index.within(f"({self.word(0)} & 63)", 0, 63)),
            (0.5, self.wrapped),
        ]
        _, form = self.scope.random.choices(forms, [weight for weight, _ in forms])[0]
        return self.valid(form())

    # Values

    def load(self) -> Place:
        return self.scope.element(self.pick(self.inputs), self.any_subscript())

    def word(self, depth: int = 2) -> str:
        """A uint32_t."""
        if depth == 0 or self.chance(0.2):
            if self.chance(0.65):
                return as_word(self.load())
            variable = f"(uint32_t){self.pick(self.loops).variable}"
            return self.pick(
                [variable, "salt", f"{self.scope.random.randrange(99)}u", *self.locals]
            )
        form = self.pick(
            ["({} + {})"] * 3
            + ["({} - {})", "({} * {})", "({} ^ {})", "({} | {} >> 3)", "({} << ({} & 7))",
               "({} / ({} | 1))", "({} % ({} % 9 + 1))", "mix({}, {})", "({} + halvings({}))",
               "({} & 1 ? {} : 5u)", "(uint32_t)((int8_t){} < (int16_t){})",
               "(uint32_t)((uint64_t){} * {} >> 20)"]
        )  # fmt: skip
        return form.format(self.word(depth - 1), self.word(depth - 1))

    def real(self) -> str:
        """A whole number under 2^17."""
        place = self.load()
        small = f"fmin({place}, 255)" if place.is_real else f"(double)({place} & 255)"
        root = "floor(sqrt({0} + {1} + 0.5))"  # The half allows for a fast square root.
        form = self.pick(["{0}", "({0} * {1} + 1)", "fabs({0} - {1})", root])
        return form.format(small, f"(double)({self.word(1)} & 255)")

    def value_for(self, place: Place) -> str:
        return f"({place.type})" + (self.real() if place.is_real else self.word())

    def condition(self) -> str:
        i, j = self.pick(self.loops), self.pick(self.loops)
        if self.chance(0.55):
            return f"{self.word(1)} % {self.pick([2, 3, 7])} {self.pick(['==', '!='])} 0"
        return self.pick([
            f"{i.variable} > 1", f"{i.variable} + 2 < {i.extent}", f"{i.variable} % 3 == 1",
            f"{i.variable} <= {j.variable}", f"{i.variable} != gap", "salt & 1",
        ])  # fmt: skip

    def own_element(self) -> Place:
        array = self.pick(self.outputs)
        return self.scope.element(array, self.owner(array))

    def update(self, place: Place) -> str:
        value = self.value_for(place)
        if place.type == "float" or self.chance(0.2):  # A sum of floats would soon round.
            return f"{place} = {value} > {place} ? {value} : {place};"
        return f"{place} {'+' if place.is_real else self.pick('++++^|')}= {value};"

    # Statements

    def store(self) -> list[Statement]:
        place = self.own_element()
        text = self.update(place) if self.chance(0.3) else f"{place} = {self.value_for(place)};"
        if self.chance(0.75):
            return [Statement(text)]
        branches = [block(f"if ({self.condition()})", text)]
        if self.chance(0.4):
            branches.append(block("else", f"{place} = {self.value_for(place)};"))
        return branches

    def dependence(self) -> list[Statement]:
        """Reads near what another iteration writes: a recurrence, a wavefront or neither."""
        array = self.pick(self.outputs)
        own, row = self.owner(array), self.loops[-1].extent
        near = [own + 1, own - 1, own + self.scope.sizes["gap"], own - row, own + row, own * 2]
        reads = [self.scope.element(array, self.valid(self.pick(near))) for _ in range(2)]
        value = f"mix({as_word(reads[0])}, {as_word(self.pick(reads))} + {self.word(0)})"
        return [self.assign(self.scope.element(array, own), value)]

    def assign(self, place: Place, word: str) -> Statement:
        return Statement(f"{place} = ({place.type})({word}{' & 4095' if place.is_real else ''});")

    def inner_sum(self) -> list[Statement]:
        total, counter = self.scope.new_name("sum"), self.scope.new_name("j")
        row = self.pick(self.loops).variable
        if self.chance(0.3):
            extent = self.scope.table_size * 3
            head = (
                f"for (int {counter} = starts[{row}]; {counter} < starts[{row} + 1]; ++{counter})"
            )
            term = as_word(self.scope.element(self.pick(self.inputs), extent.up_to(counter)))
        else:
            head, loop = self.new_loop(self.scope.sizes["k"], may_lean=False)
            self.loops.append(loop)
            term = self.word()
            self.loops.pop()
        step = self.pick([f"{total} += {term};"] * 3 + [f"{total} = {total} * 3 + {term};"])
        result = self.assign(self.own_element(), total)
        return [fixed(f"uint32_t {total} = {self.word(0)};"), block(head, step), result]

    def private_array(self) -> list[Statement]:
        name, size = self.scope.new_name("tmp"), self.pick(["4", "(k + 1)"])
        declaration = fixed(f"uint32_t {name}[{size if self.chance(0.3) else 16}];")
        fill = block(f"for (int q = 0; q < {size}; ++q)", fixed(f"{name}[q] = q + {self.word(1)};"))
        fill.is_fixed = True
        use = self.assign(self.own_element(), f"{name}[{self.word(0)} % {size}]")
        if self.chance(0.5):
            return [declaration, fill, use]
        self.before.append(declaration)
        return [fill, use]

    def reduction(self) -> list[Statement]:
        value, i, less = self.word(), self.loops[0].variable, self.pick(["<", "<="])
        return [Statement(self.pick([
            f"total += {value};", f"total -= {value};", f"wide += {value};",
            f"bits {self.pick('^|&')}= {value};", f"wide *= {value} | 1;",
            f"if ({self.condition()}) ++total;", f"real += {self.real()};",
            f"peak = fmax(peak, {self.real()});", f"if ({value} > bits) bits = {value};",
            f"if ({value} % 50 {less} least) least = {value} % 50, where = (int){i};",
            f"if ({self.condition()}) where = (int){i};", f"bits = {value};",
        ]))]  # fmt: skip

    def accumulation(self) -> list[Statement]:
        """Many iterations update one element."""
        subscript = self.pick([
            Index.within(f"({self.word(1)} & 15)", 0, 15), self.through("picks"),
            self.pick(self.loops).variable, self.flat(self.loops[:2]), Index.within("2", 2, 2),
        ])  # fmt: skip
        return [Statement(self.update(self.scope.element(self.outputs[0], self.valid(subscript))))]

    def scan(self) -> list[Statement]:
        step = Statement(f"total {self.pick('++^')}= {self.word(1)};")
        return self.scope.random.sample([step, self.assign(self.own_element(), "total")], 2)

    def compaction(self) -> list[Statement]:
        most = self.loops[0].extent
        for loop in self.loops[1:]:
            most = most * loop.extent
        counter = self.scope.new_name("kept")
        self.before.append(fixed(f"int {counter} = 0;"))
        place = self.scope.element(self.outputs[0], most.up_to(f"{counter}++"))
        return [block(f"if ({self.condition()})", self.assign(place, self.word(1)))]

    def scatter(self) -> list[Statement]:
        subscript = self.pick([self.through("order")] * 3 + [self.through("picks"), self.wrapped()])
        return [self.assign(self.scope.element(self.outputs[0], subscript), self.word())]

    def row_pointers(self) -> list[Statement]:
        array, name = self.pick(self.scope.arrays), self.scope.new_name("rows")
        row, column, ld = self.loops[0].variable, self.loops[-1].variable, self.scope.sizes["ld"]
        if array.type == CELL or len(self.loops) != 2:
            return self.store()
        count = max(row.high + 1, 1)
        array.at(Index.within("", 0, count) * ld + column)
        table = block(
            f"for (int q = 0; q < {count}; ++q)", fixed(f"{name}[q] = {array.name} + q * ld;")
        )
        table.is_fixed = True
        self.before += [fixed(f"{array.type} *{name}[{count}];"), table]
        place = Place(f"{name}[{row}][{column}]", array.type)
        if array in self.outputs:
            return [self.assign(place, self.word())]
        return [self.assign(self.own_element(), as_word(place))]

    def jump(self) -> list[Statement]:
        rare = f"if ({self.word(1)} % {self.pick([101, 100003, 100003])} == 77)"
        i = self.loops[-1].variable
        return [self.pick([
            block(f"if ({self.condition()})", "continue;"),
            block(rare, f"where = (int){i};", "break;"),
            block(rare, f'printf("rare %d\\n", (int){i});'),
        ]), *self.store()]  # fmt: skip

    def statements(self) -> list[Statement]:
        kinds = {
            self.store: 36, self.reduction: 16, self.inner_sum: 9, self.accumulation: 8,
            self.dependence: 8, self.private_array: 4, self.scan: 4, self.jump: 4,
            self.scatter: 3, self.row_pointers: 3, self.compaction: 2,
        }  # fmt: skip
        return self.scope.random.choices(list(kinds), list(kinds.values()))[0]()

    # Loops

    def new_loop(self, extent: Index, may_lean: bool = True) -> tuple[str, Loop]:
        i, kind = self.scope.new_name("i"), self.type
        low, high, reach = self.pick(["0"] * 4 + ["1"]), str(extent), extent
        if may_lean and self.loops and self.chance(0.15):
            outer = self.pick(self.loops)
            if self.chance(0.5):
                low = f"{outer.variable} + {self.pick('01')}"
            else:
                high, reach = f"{outer.variable} + {self.pick('01')}", outer.extent
        heads = [f"{kind} {i} = {low}; {i} < {high}; ++{i}"] * 8 + [
            f"{kind} {i} = {low}; {i} + 1 < {high}; ++{i}",
            f"{kind} {i} = {low}; {i} < {high}; {i} += {self.pick(['2', '3', 'gap + 1'])}",
            f"{kind} {i} = {high}; {i}-- > {low};",
            f"{kind} {i} = 0; {i} != {high}; {i}++",
        ]
        if kind in ("int", "long"):
            heads += [
                f"{kind} {i} = {high} - 1; {i} >= {low}; --{i}",
                f"{kind} {i} = {low}; {i} <= {high} - 1; ++{i}",
            ]
        return f"for ({self.pick(heads)})", Loop((reach - 1).up_to(i), reach)

    def loop(self, extents: list[Index]) -> Statement:
        head, loop = self.new_loop(extents[0])
        self.loops.append(loop)
        visible, body = len(self.locals), []
        if self.chance(0.25):
            name = self.scope.new_name("x")
            body.append(fixed(f"uint32_t {name} = {self.word()};"))
            self.locals.append(name)
        if len(extents) == 1:
            for _ in range(self.pick([1, 1, 1, 1, 2, 2, 3])):
                body += self.statements()
        else:
            body += self.statements() if self.chance(0.1) else []
            body.append(self.loop(extents[1:]))
            body += self.statements() if self.chance(0.1) else []
        del self.locals[visible:]
        self.loops.pop()
        return Statement(head, body)

    def pointer_loop(self) -> Statement:
        source, target = self.inputs[0], self.outputs[0]
        if CELL in (source.type, target.type):
            return self.loop([self.scope.sizes["len"]])
        for array in (source, target):
            array.at(self.scope.sizes["len"])
        cursor = self.scope.new_name("from")
        self.before.append(fixed(f"const {source.type} *{cursor} = {source.name};"))
        value = f"mix({as_word(Place(f'*{cursor}++', source.type))}, salt)"
        head = f"for ({target.type} *to = {target.name}; to != {target.name} + len; ++to)"
        return block(head, self.assign(Place("*to", target.type), value))

    def generate(self) -> list[Statement]:
        shape = self.pick(["len"] * 6 + ["n m"] * 4 + ["n n", "m n", "n m k", "n k m", "k len", ""])
        extents = [self.scope.sizes[name] for name in shape.split()]
        nest = self.loop(extents) if extents else self.pointer_loop()
        nest.is_nest = True
        return [*self.before, nest]
