"""Random nests of the kinds that get tiles and blocks: products, row sums, streams."""

from .model import Index, Statement, block, fixed
from .nests import Nest, as_word


class DenseNest(Nest):
    """Affine subscripts, and no branch that depends on data."""

    def any_subscript(self) -> Index:
        loops = self.scope.random.sample(self.loops, min(len(self.loops), self.pick([1, 2, 2, 2])))
        return self.valid(self.flat(loops) + self.pick([0, 0, 0, 1, -1]))

    def word(self, depth: int = 1) -> str:
        if depth == 0:
            return as_word(self.load())
        form = self.pick(["({} * {})"] * 4 + ["({} + {})", "({} / ({} | 1))", "({} ^ {} ^ salt)"])
        return form.format(self.word(0), self.word(0))

    def real(self) -> str:
        return f"(double)({self.word()} & 255)"

    def term(self) -> str:
        """One load for each of the last two axes, both moved by the innermost loop."""
        factors = []
        for axis in self.loops[-3:-1]:
            index = self.flat(self.scope.random.sample([axis, self.loops[-1]], 2))
            factors.append(as_word(self.scope.element(self.pick(self.inputs), self.valid(index))))
        operator, extra = self.pick([" * ", " * ", " ^ "]), self.word(0)
        return f"({operator.join([*factors, extra] if self.chance(0.3) else factors)})"

    def summed(self) -> list[Statement]:
        place, total = self.own_element(), self.scope.new_name("sum")
        start = self.word(0)
        head, loop = self.new_loop(self.scope.sizes[self.pick("nmk")], self.chance(0.5))
        self.loops.append(loop)
        term = self.term()
        self.loops.pop()
        if self.chance(0.5):
            step = block(head, f"{total} = {total} * {self.pick('13')} + {term};")
            result = self.assign(place, self.pick([total, f"({total} + {as_word(place)})"]))
            return [fixed(f"uint32_t {total} = {start};"), step, result]
        step = block(head, self.assign(place, f"({as_word(place)} * {self.pick('13')} + {term})"))
        return [self.assign(place, start), step] if self.chance(0.5) else [step]

    def statements(self) -> list[Statement]:
        if self.chance(0.6):
            return self.summed()
        place = self.own_element()
        return [Statement(f"{place} = {self.value_for(place)};")]

    def generate(self) -> list[Statement]:
        shape = self.pick(["n m"] * 3 + ["n n", "m n", "n", "len", "k n m"])
        nest = self.loop([self.scope.sizes[name] for name in shape.split()])
        nest.is_nest = True
        return [nest]
