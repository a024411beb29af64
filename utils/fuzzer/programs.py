"""Random programs: regions of nests, host code and calls."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from .dense import DenseNest
from .driver import MODES, Conditions, call_of
from .model import CALLS, SIZE_NAMES, Array, Index, Program, Statement, block, fixed
from .nests import CELL, Nest, Scope, as_word
from .rewrites import Rewritten
from .shapes import Shape, ShortNest
from .solvers import Solver

TYPES = ["uint32_t"] * 4 + ["double"] * 2 + ["uint8_t", "uint16_t", "uint64_t", "float", CELL]
SCALARS = [
    "uint32_t total = salt, bits = salt >> 9, least = 40;",
    "uint64_t wide = 3;",
    "double real = 1, peak = 2;",
    "int where = -1;",
]
PRINT_SCALARS = (
    'printf("%u %u %u %u %llu %.0f %.0f %d\\n", salt, total, bits, least, '
    "(unsigned long long)wide, fabs(real), fabs(peak), where);"
)


def draw_sizes(random: Random, call: int, is_dense: bool) -> dict[str, int]:
    """The last call is often empty or tiny, and its rows may overlap."""
    if call == CALLS - 1 and random.random() < 0.5:
        return {name: random.randrange(4) for name in SIZE_NAMES}
    sides = [16, 128, 129, 150] if is_dense else [16, 32, 33, 70]
    n, m = (random.choice([random.randint(5, 40), *sides]) for _ in range(2))
    return {
        "len": random.choice([random.randint(20, 300), random.randint(300, 5000), 64, 257, 4097]),
        "n": n,
        "m": m,
        "k": random.randint(2, 9),
        "ld": max(n, m) + random.choice([0, 0, 0, 1, 3, 3, -1]),
        "gap": random.choice([0, 1, 2, 7, 40]),
        "steps": random.randint(1, 3),
        "ticks": random.randint(100, 400) if call == 0 else random.randint(1, 40),
        "many": random.randint(3000, 5000) if call == 0 else random.randint(5, 100),
    }


def new_nest(scope: Scope) -> list[Statement]:
    return (DenseNest if scope.is_dense else Nest)(scope).generate()


def host_code(scope: Scope) -> list[Statement]:
    pick, size = scope.random.choice, scope.sizes[scope.random.choice(["len", "n", "m"])]
    array = pick(scope.arrays)
    twin = pick([other for other in scope.arrays if other.type == array.type])
    somewhere = pick([size.up_to(f"{size} / 2"), size, Index.within("1", 1, 1)])
    place = scope.element(array, somewhere)
    for touched in (array, twin):
        touched.at(size + 1)
    a, b, size_in_bytes = array.name, twin.name, f"{size} * sizeof *{array.name}"
    options = [
        f"salt += {as_word(place)};",
        f"{place} = ({place.type})(total & 255);",
        f'printf("%u\\n", {as_word(place)});',
        f"memmove({a} + {pick('01')}, {b}, {size_in_bytes});",
        f"memset({a}, 0, {size_in_bytes});",
        f"{{ {array.type} *held = {a}; {a} = {b}; {b} = held; }}",
        "salt = mix(salt, total + bits);",
        f"unknown(&{place if place.type == 'uint32_t' else 'salt'});",
    ]
    return [Statement(pick(options))]


def with_temporary(scope: Scope) -> list[Statement]:
    """An array that is allocated, used and freed inside the region."""
    array = Array(scope.new_name("heap"), "uint32_t")
    scope.arrays.append(array)
    body = new_nest(scope) + new_nest(scope)
    scope.arrays.pop()
    low, high = min(r[0] for r in array.reach), max(r[1] for r in array.reach)
    start = fixed(f"uint32_t *{array.name} = (uint32_t *)calloc({high - low + 1}, 4) + {-low};")
    return [block("", start, *body, fixed(f"free({array.name} - {-low});"))]


def hidden_call(scope: Scope) -> list[Statement]:
    """The program's own code, behind a stream or a name of libc's, changes an array."""
    arrays = [array for array in scope.arrays if array.type == "uint32_t"]
    if not arrays:
        return host_code(scope)
    word = scope.random.choice(arrays).at(scope.sizes["n"].up_to("n / 2"))
    call = scope.random.choice(["TELL();", "salt += own_function();"])
    return [Statement(f"watched = &{word}; {call}")]


def between_regions(scope: Scope) -> list[Statement]:
    """Reads or writes one element of a mapped array."""
    size = scope.sizes[scope.random.choice(["len", "n", "m"])]
    place = scope.element(scope.random.choice(scope.arrays), size.up_to(f"{size} / 3"))
    bytes_of = f"&{place}, sizeof {place}"
    return [Statement(scope.random.choice([
        f"offload_update_host({bytes_of}), salt += {as_word(place)};",
        f"{place} = ({place.type})(salt & 255), offload_update_device({bytes_of});",
    ]))]  # fmt: skip


def function(scope: Scope, start: str, regions: list[Statement], end: str) -> Statement:
    parameters = ", ".join(f"{array.type} *{array.name}" for array in scope.arrays)
    head = (
        f"{start}(const struct shape *shape, uint32_t salt, "
        f"const int *order, const int *picks, const int *starts, {parameters})"
    )
    sizes = f"int {', '.join(f'{name} = shape->{name}' for name in SIZE_NAMES)};"
    return block(
        head, *map(fixed, [sizes, *SCALARS]), *regions, Statement(PRINT_SCALARS), fixed(end)
    )


def region(inside: list[Statement]) -> list[Statement]:
    return [fixed("enter_gpu();"), *inside, fixed("exit_gpu();")]


def call_with_region(scope: Scope) -> list[Statement]:
    """Calls a function that runs kernels itself, and then reads what it may have written."""
    name, nest = scope.new_name(f"callee{scope.seed}_"), new_nest(scope)
    how = scope.random.choice(["pointer"] * 3 + ["noinline", "always_inline"])
    start = "static" if how == "pointer" else f"static inline __attribute__(({how}))"
    scope.callees.append(function(scope, f"{start} uint32_t {name}", region(nest), "return bits;"))
    if how == "pointer":
        scope.callees.append(fixed(f"static __typeof__({name}) *volatile to_{name} = {name};"))
        name = f"to_{name}"
    else:  # The report may count its loops as the caller's.
        nest[-1].is_nest = False
    arrays = ", ".join(array.name for array in scope.arrays)
    reads = [as_word(scope.element(array, Index.within("1", 1, 1))) for array in scope.arrays]
    body = [
        Statement(f"total += {name}(shape, salt, order, picks, starts, {arrays});"),
        Statement(f"salt += {' + '.join(scope.random.sample(reads, 4))};"),
    ]
    return (
        [block("for (int again = 0; again <= steps; ++again)", *body)]
        if scope.chance(0.5)
        else body
    )


def long_time_loop(scope: Scope) -> list[Statement]:
    step = (scope.sizes["ticks"] - 1).up_to("tick")
    body: list[Statement] = []
    for _ in range(scope.random.choice([1, 2, 2])):
        body += ShortNest(scope, step).generate()
    if scope.chance(0.4):
        body.append(
            block(f"if (tick % {scope.random.choice([2, 37, 90])} == 1)", *host_code(scope))
        )
    return [block("for (int tick = 0; tick < ticks; ++tick)", *body)]


def sequence(scope: Scope, count: int, may_repeat: bool) -> list[Statement]:
    body: list[Statement] = []
    is_varied = may_repeat and not scope.is_dense
    for _ in range(count):
        if not scope.is_dense and scope.chance(scope.rewritten_share):
            body += (Solver if scope.chance(0.25) else Rewritten)(scope).generate()
        elif is_varied and scope.chance(0.22):
            body += Shape(scope).generate()
        elif is_varied and scope.chance(0.07):
            body += long_time_loop(scope)
        elif may_repeat and scope.chance(0.15):
            steps = sequence(scope, scope.random.randint(1, 2), False)
            if scope.chance(0.3):
                steps.append(block("if ((total ^ bits) % 4 == 0)", "break;"))
            body.append(block("for (int t = 0; t < steps; ++t)", *steps))
        elif scope.chance(0.2 if scope.is_mapped else 0.07):
            body += call_with_region(scope)
        elif scope.chance(0.05):
            body += with_temporary(scope)
        elif scope.chance(0.05):
            body.append(block("if (salt % 4)", *new_nest(scope)))
        else:
            body += new_nest(scope)
        if scope.chance(0.35):
            body += hidden_call(scope) if scope.chance(0.2) else host_code(scope)
    return body


def generate(seed: int, is_dense: bool, is_rewritten: bool = False) -> Program:
    random = Random(seed)
    calls = [draw_sizes(random, call, is_dense) for call in range(CALLS)]
    in_struct = random.random() < 0.2
    sizes = {
        name: Index(
            f"shape->{name}" if in_struct and name in ("len", "n", "m") else name,
            tuple((call[name], call[name]) for call in calls),
        )
        for name in SIZE_NAMES
    }
    longest = tuple((0, max(call[name] for name in ("len", "n", "m", "k")) + 1) for call in calls)
    common = random.choice(TYPES)
    kinds = [common if random.random() < 0.6 else random.choice(TYPES) for _ in range(5)]
    arrays = [Array(name, kind) for name, kind in zip("abcde", kinds, strict=True)]
    conditions = Conditions.draw(random)
    scope = Scope(
        random, seed, sizes, arrays, Index("", longest), is_dense, bool(conditions.mapped)
    )
    scope.rewritten_share = 0.9 if is_rewritten else 0.12

    body: list[Statement] = []
    for _ in range(random.choice([1, 2, 2] if conditions.mapped else [1, 1, 1, 1, 1, 2])):
        inside = sequence(scope, random.choice([1, 1, 1, 2, 2, 3]), True)
        if conditions.has_modes and scope.chance(0.7):
            inside += random.choice([Shape.rounding] * 2 + [Shape.extreme])(Shape(scope))
        if conditions.has_modes and scope.chance(0.2):
            inside += [Statement(f"set_mode({random.choice(MODES)});"), *Shape(scope).rounding()]
        body += region(inside)
        if conditions.mapped == "whole" and scope.chance(0.7):
            body += between_regions(scope)
    name = f"regions{seed}"
    main = function(scope, f"__attribute__((noinline)) void {name}", body, "")
    if conditions.has_modes or conditions.is_misaligned:
        for _, statement in main.lines(0):
            statement.must_be_parallel = False
    driver = [call_of(name, scope, conditions, *call) for call in enumerate(calls)]
    return Program(seed, [*scope.callees, main], block(f"static void program{seed}(void)", *driver))


def text_of(name: str) -> str:
    return Path(__file__).with_name(name).read_text()


def library_source() -> str:
    return text_of("library.h") + text_of("library.c")


def source_lines(programs: list[Program]) -> Iterator[tuple[str, Statement | None]]:
    """A file that runs the programs in turn, and the statement behind each of its lines."""
    for line in "".join(map(text_of, ["library.h", "prelude.h", "callees.h"])).splitlines():
        yield line, None
    main = block("int main(void)", "start();")
    assert main.body
    for program in programs:
        for part in (*program.functions, program.driver):
            yield "", None
            yield from part.lines(0)
        main.body.append(Statement(f'puts("program {program.seed}"), program{program.seed}();'))
    yield "", None
    yield from main.lines(0)


def source(programs: list[Program]) -> str:
    lines = "".join(f"{line}\n" for line, _ in source_lines(programs))
    return f"{lines}\n#ifndef FUZZ_LIBRARY_APART\n{text_of('library.c')}#endif\n"
