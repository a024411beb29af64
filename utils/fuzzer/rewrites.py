"""Loops that are parallel only after a transform, and near misses that are not.

A near miss differs in one operand or one statement. It does not count as a
nest that should run in parallel, and only its results are compared.
"""

from collections.abc import Callable

from .model import Index, Statement, block, fixed
from .nests import Scope
from .shapes import Shape


class Rewritten(Shape):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.misses = self.chance(0.3)

    def either(self, good: list[str], near: list[str]) -> str:
        return self.pick(near if self.misses else good)

    def nest(self, head: str, *body: Statement | str) -> Statement:
        loop = block(head, *body)
        loop.is_nest = not self.misses
        return loop

    def put(self, index: Index, word: str) -> Statement:
        return self.assign(self.scope.element(self.out, index), word)

    def with_tables(self, names: str, length: str, start: str, *body: Statement) -> list[Statement]:
        """Arrays of words around the statements. They are live afterwards."""
        each = f"for (int q = 0; q < {length}; ++q)"
        before, after = [], []
        for name in names.split():
            before += [f"uint32_t *{name} = (uint32_t *)malloc(4 * ({length}) + 4);",
                       f"{each} {name}[q] = {start};"]  # fmt: skip
            after += [f"{each} wide += mix({name}[q], q);", f"free({name});"]
        return [block("", *map(fixed, before), *body, *map(fixed, after))]

    # Scalars

    def linear(self) -> list[Statement]:
        head, i = self.over("len")
        a, b, test = self.word(1), self.word(1), self.condition()
        step = self.either([
            f"total = total * {a} + {b};", f"total = {b} - total;",
            f"total += (total << 5) + {b};", f"total = {test} ? {b} : total + {a};",
            f"if ({test}) wide = wide * 31 + {b};", f"real = {test} ? 0 : real + {self.real()};",
            f"real = {self.real()} - real;",
            f"for (int q = 0; q < k; ++q) total = total * 3 + {b};",
            f"total = (uint32_t)((uint64_t)total * {a} + {b});",
        ], [
            f"total = total * (total | 1) + {b};", f"total = total / 2 + {b};",
            f"total = total % 3 ? {b} : total + {a};", f"total = (uint8_t)total * 3u + {b};",
            f"total = total * 3 + bits, bits = bits * 5 + {b};",
        ])  # fmt: skip
        body = [Statement(step)] + [self.put(i, "total")] * self.chance(0.6)
        return [self.nest(head, *self.scope.random.sample(body, len(body)))]

    def trailing(self) -> list[Statement]:
        """A variable holds the last iteration's index or element."""
        head, i = self.over("len")
        now, size = self.read(self.source, i), self.scope.sizes["len"]
        if self.chance(0.5):
            step = self.either([f"where = {i};"], [f"where = (where + {i}) / 2;"])
            old = self.read(self.source, size.up_to("where"))
            return [fixed("where = len;"), self.nest(head, self.put(i, f"({now} - {old})"), step)]
        step = self.either(
            [f"bits = {now};", f"if ({now} != bits) bits = {now};"],
            [f"if ({now} / 4 != bits / 4) bits = {now};"],
        )
        return [self.nest(head, self.put(i, f"({now} ^ bits)"), step)]

    # Anti-dependences

    def shift(self) -> list[Statement]:
        head, i = self.over("len")
        ahead = self.pick([i + 1, i + 5, i + self.scope.sizes["gap"]])
        other = self.pick([i - 1, i.up_to(f"{i} / 2")] if self.misses else [i, i + 2])
        if self.chance(0.3):
            head = f"for (int {i} = len - 1; {i} >= 0; --{i})"
            ahead, other = i - 1, i + 1 if self.misses else i - 3
        value = f"mix({self.read(self.out, ahead)}, {self.read(self.out, other)})"
        body = [self.put(i, value)]
        if self.chance(0.4):
            body.append(Statement(f"total += {self.read(self.out, self.pick([i, ahead]))};"))
        return [self.nest(head, *body)]

    def shift_rows(self) -> list[Statement]:
        (outer, y), (inner, x) = self.over("n"), self.over("m")
        ld = self.scope.sizes["ld"]
        below = (y - 1 if self.misses else y + 1) * ld + x + self.pick([-1, 0, 1])
        value = f"mix({self.read(self.out, y * ld + x + 1)}, {self.read(self.out, below)})"
        return [block(outer, block(inner, self.put(y * ld + x, value)))]

    def compact_in_place(self) -> list[Statement]:
        head, i = self.over("len")
        kept, size = self.scope.new_name("kept"), self.scope.sizes["len"]
        now = self.read(self.out, i)
        place = (size + self.scope.sizes["gap"] + 1).up_to(f"{kept}++")
        loop = self.nest(head, block(f"if ({now} % 3)", self.put(place, f"({now} + 1)")))
        return [fixed(f"int {kept} = {self.either(['0'], ['1', 'gap'])};"), loop,
                Statement(f"total += {kept};")]  # fmt: skip

    # Work arrays

    def appended(self) -> list[Statement]:
        head, i = self.over("len")
        term, more = self.word(1), self.either(["0"], ["1", f"({i} % 97 == 96)"])
        fill = f"for (int q = 0; q < k; ++q) if (mix({term}, q) % 3) list[count++] = q + {term};"
        use = f"for (int q = 0; q < count + {more}; ++q) sum = sum * 3 + list[q];"
        start = fixed("uint32_t sum = 0; int count = 0;")
        return self.with_tables(
            "list", "k + 1", "q", self.nest(head, start, fill, use, self.put(i, "sum"))
        )

    def stacked(self) -> list[Statement]:
        head, i = self.over("len")
        root = self.either(["stack[0] = 1;"], [f"if ({i} % 50) stack[0] = 1;"])
        walk = block(
            "while (top)",
            fixed("uint32_t node = stack[--top];"),
            "sum += node;",
            f"if (node < 16 && mix(node, {self.word(1)}) % 3) "
            "stack[top++] = 2 * node, stack[top++] = 2 * node + 1;",
        )
        start = fixed("uint32_t sum = 0; int top = 1;")
        return self.with_tables(
            "stack", "8", "7", self.nest(head, start, root, walk, self.put(i, "sum"))
        )

    def staged(self) -> list[Statement]:
        """Fills by a recurrence, with gaps, or back and forth."""
        head, i = self.over("len")
        term, each = self.word(1), "for (int q = 0; q < k; ++q)"
        stages = self.pick([
            [f"ping[{self.either(['0'], ['k + 1'])}] = {term};",
             f"{each} ping[q + 1] = mix(ping[q], q);", "sum = ping[k] + ping[k / 2];"],
            [f"{each} ping[2 * q + 1] = {term} + q;",
             f"{each} sum += ping[2 * q + {self.either(['1'], ['0', '3'])}] * q;",
             self.either([""], ["ping[2 * k + 1] = ping[0] = sum;"])],
            [f"for (int q = 0; q < {self.either(['8'], ['7'])}; ++q) ping[q] = {term} * q;",
             "for (int run = 1; run <= k && run < 8; run *= 2) { "
             "for (int q = 0; q < 8; ++q) pong[q ^ run] = ping[q] + q; "
             "for (int q = 0; q < 8; ++q) ping[q] = pong[q] * 3 + pong[q ^ 1]; }",
             "sum = ping[0] + ping[5];"],
        ])  # fmt: skip
        loop = self.nest(head, fixed("uint32_t sum = 0;"), *stages, self.put(i, "sum"))
        return self.with_tables("ping pong", "2 * k + 8", "q", loop)

    # Collisions

    def marks(self) -> list[Statement]:
        head, i = self.over("len")
        to = f"picks[{i}]"
        visit = self.either([
            f"if (depth[{to}] == 0) depth[{to}] = 2, seen[{to}] = 9, least = 1;",
            f"if (depth[{i}] == 1 && !depth[{to}]) depth[{to}] = depth[{i}] + 1;",
            f"if (depth[{i}] == 1 && !seen[{to}]) depth[{to}] = depth[{i}] + 1;",
            f"if (depth[{i}] > 5) depth[{to}] = 1;",
        ], [
            f"if (depth[{to}] == 0) depth[{to}] = 2, ++total;",
            f"if (depth[{to}] == 0) depth[{to}] = 2, seen[{to}] = {i};",
            f"if (depth[{to}] == 0) depth[{to}] = 2, seen[{i}] = 9;",
            f"if (depth[{to}] == 0) depth[{to}] = 2, where = {i};",
            f"if (depth[{i}] == 1) depth[{to}] = 1;", f"depth[{to}] = depth[{i}] + 1;",
            f"if (!seen[{to}]) depth[{to}] = depth[{i}] + {i} % 2;",
        ])  # fmt: skip
        return self.with_tables(
            "depth seen", "shape->count + 1", "mix(q, salt) % 3 == 0", self.nest(head, visit)
        )

    def cursors(self) -> list[Statement]:
        head, i = self.over("len")
        size = self.scope.sizes["len"]
        at = f"cursor[{self.read(self.source, i)} & 3]"
        if not self.misses and self.chance(0.5):
            slot = (size * 8 + 8).up_to(self.pick([f"{at}++", f"--{at}"]))
            body = [self.put(slot, f"(uint32_t){i}")]
        else:
            step = self.either([f"{self.word(1)} % 9"], [f"{at} % 3 + 1", "cursor[0] & 3"])
            body = [self.put(i, at), Statement(f"{at} += {step};")]
        if self.chance(0.3):
            body = [block(f"if (mix({i}, salt) % 3)", *body)]
        return self.with_tables("cursor", "4", "(2 * q + 1) * (len + 1)", self.nest(head, *body))

    def bins_in_rows(self) -> list[Statement]:
        head, i = self.over("len")
        rows = fixed("uint32_t *rows[3] = {bins, bins + k, "
                     f"bins + {self.either(['2 * k'], ['k / 2'])}}};")  # fmt: skip
        cell = f"rows[{self.read(self.source, i)} % 3][q]"
        update = self.either([f"{cell} += {i};"], [f"{cell} += {i};", f"{cell} += {cell} * 2 + 1;"])
        loop = self.nest(head, block("for (int q = 0; q < k; ++q)", update))
        return self.with_tables("bins", "3 * k", "q", rows, loop)

    # Distribution

    def serial_part(self) -> list[Statement]:
        head, i = self.over("n")
        work = fixed(f"uint32_t count = halvings({self.word(1)});")
        parts = self.either([
            f'printf("%d: %u\\n", {i}, count);', "bits = mix(bits, count);",
            'if (count & 1) printf("%s\\n", count & 2 ? "a" : "b"); else putchar(10);',
            f'if ({i} % 5 == 0) printf("at %d\\n", {i});',
            'bits = count > bits ? count : bits - 1; printf("%u\\n", bits);',
            'for (int q = 0; q < k; ++q) printf("%u\\n", count * q);',
        ], [
            "bits = mix(bits, count); count += bits;", 'total += printf("%u\\n", count);',
            f'printf("%u\\n", count); if (count == 7) {{ where = {i}; break; }}',
        ])  # fmt: skip
        return [self.nest(head, work, parts, self.put(i, "count"))]

    # Calls, pointers and types

    def calls(self) -> list[Statement]:
        head, i = self.over("len")
        x = self.word(1)
        value = self.either([
            f"actions[{x} % 2]({x})", f"branching({x}, {x} % 5)", f"ping({x}, k)",
            f"through_object({x} & 1, {x})", f"median_of_five({x})", f"drawn({x})",
            f"high_product({x}, wide)", f"(uint32_t)toupper({x} & 127)", f"halved({x})",
        ], [f"actions[{x} % 3]({x})", f"ping({x}, {x} % 211)"])  # fmt: skip
        return [self.nest(head, self.put(i, value))]

    def chosen_pointer(self) -> list[Statement]:
        head, i = self.over("len")
        other = self.either(["right"], ["left + 1", "left"])
        pointer = fixed(f"uint32_t *chosen = {self.condition()} ? left : {other};")
        use = self.pick([Statement(f"chosen[{i}] += {i};"), self.put(i, f"chosen[{i}]")])
        return self.with_tables("left right", "len + 1", "q", self.nest(head, pointer, use))

    def linked(self) -> list[Statement]:
        head, i = self.over("len")
        change = self.either([""], [f"if ({i} % 40 == 0) ++nodes[5].value;"])
        walk = block(
            f"for (const struct node *at = &nodes[{self.word(0)} % 4]; at; at = at->next[sum & 1])",
            "sum = mix(sum, at->value);",
        )
        loop = self.nest(head, fixed(f"uint32_t sum = {i};"), walk, change, self.put(i, "sum"))
        return [block("", fixed("struct node *nodes = grow(salt);"), loop, fixed("free(nodes);"))]

    def ragged_rows(self) -> list[Statement]:
        """Rows whose place and length are data. A narrow subscript wraps in mid-row."""
        head, i = self.over("len")
        kind, step = self.pick(["int", "unsigned", "long", "uint8_t"]), self.pick([1, 2, -1, -3])
        at = f"({kind})(first + q * {step})"
        start = fixed(f"uint32_t sum = {i}; int first = 150 + places[{i}] % 200;")
        walk = block(
            f"for (int q = 0; q < (int)(places[{i} + 1] % 41); ++q)",
            f"sum = sum * 3 + {self.pick([f'pool[{at}]', f'pool[pool[{at}] % 500]'])};",
        )
        change = self.either([""], [f"pool[{i}] = sum;"])
        loop = self.nest(head, start, walk, change, self.put(i, "sum"))
        return self.with_tables("places pool", "len + 500", "mix(q, salt)", loop)

    def algorithms(self) -> list[Statement]:
        """The standard library's in C++, and plain loops in C."""
        call = self.pick([
            "sort_words(words, many);", "total += least_and_most(words, many);",
            "total += drop_repeats(words, many, rest);", "total += drop_odd(words, many);",
        ])  # fmt: skip
        start = f"mix(q, salt) % {self.pick([3, 100000])}"
        return self.with_tables("words rest", "many", start, Statement(call))

    def generate(self) -> list[Statement]:
        kinds: dict[Callable[[], list[Statement]], float] = {
            self.linear: 12, self.trailing: 5, self.shift: 8, self.shift_rows: 3,
            self.compact_in_place: 4, self.appended: 5, self.stacked: 3, self.staged: 7,
            self.marks: 10, self.cursors: 7, self.bins_in_rows: 3, self.serial_part: 8,
            self.calls: 10, self.chosen_pointer: 3, self.linked: 3, self.algorithms: 3,
            self.ragged_rows: 6,
        }  # fmt: skip
        return self.scope.random.choices(list(kinds), list(kinds.values()))[0]()
