"""Random programs: regions of nests and host code, and a driver that calls them."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from .dense import DenseNest
from .model import CALLS, SIZE_NAMES, Array, Index, Program, Statement, block, fixed
from .nests import CELL, Nest, Scope, as_word

TYPES = ["uint32_t"] * 4 + ["double"] * 2 + ["uint8_t", "uint16_t", "uint64_t", "float", CELL]
SCALARS = [
    "uint32_t total = salt, bits = salt >> 9, least = 40;",
    "uint64_t wide = 3;",
    "double real = 1, peak = 2;",
    "int where = -1;",
]
PRINT_SCALARS = (
    'printf("%u %u %u %llu %.0f %.0f %d\\n", total, bits, least, (unsigned long long)wide, '
    "real, peak, where);"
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


def sequence(scope: Scope, count: int, may_repeat: bool) -> list[Statement]:
    body: list[Statement] = []
    for _ in range(count):
        if may_repeat and scope.chance(0.15):
            steps = sequence(scope, scope.random.randint(1, 2), False)
            if scope.chance(0.3):
                steps.append(block("if ((total ^ bits) % 4 == 0)", "break;"))
            body.append(block("for (int t = 0; t < steps; ++t)", *steps))
        elif scope.chance(0.05):
            body += with_temporary(scope)
        elif scope.chance(0.05):
            body.append(block("if (salt % 4)", *new_nest(scope)))
        else:
            body += new_nest(scope)
        if scope.chance(0.3):
            body += host_code(scope)
    return body


def lay_out(random: Random, arrays: list[Array], call: int, overlap: bool) -> tuple[list[int], int]:
    """Where arrays of one type start in their pool, and its length."""
    # Pointers of one type may be swapped, so each needs room for all their accesses.
    low = min(array.reach[call][0] for array in arrays)
    high = max(array.reach[call][1] for array in arrays)
    starts = [slot * (high - low + 1) for slot in range(len(arrays))]
    if overlap and len(arrays) > 1:
        moved, other = random.sample(range(len(arrays)), 2)
        touching = arrays[other].reach[call][1] - arrays[moved].reach[call][0]
        starts[moved] = starts[other] + random.choice([0, 0, 1, -1, 5, touching, touching // 2])
    starts = [start - min(starts) - low for start in starts]
    return starts, max(starts) + high + 1


def call_of(name: str, scope: Scope, call: int, sizes: dict[str, int]) -> Statement:
    setup, results = [], []
    pointers: dict[Array, str] = {}
    overlap = call > 0 and scope.chance(0.25)
    for number, kind in enumerate(sorted({array.type for array in scope.arrays})):
        arrays, pool = [array for array in scope.arrays if array.type == kind], f"pool{number}"
        starts, length = lay_out(scope.random, arrays, call, overlap)
        pointers |= {a: f"{pool} + {start}" for a, start in zip(arrays, starts, strict=True)}
        fields = [".key", ".tag", ".weight"] if kind == CELL else [""]
        limit = 1000 if kind in ("float", "double", CELL) else scope.random.choice([50, 2**32 - 1])
        fill = ", ".join(f"{pool}[i]{field} = draw({limit}u)" for field in fields)
        setup += [
            f"{kind} *{pool} = ({kind} *)calloc({length}, sizeof *{pool});",
            f"for (int i = 0; i < {length}; ++i) {fill};",
        ]
        results += [f'digest("{kind}", {pool}, {length} * sizeof *{pool});', f"free({pool});"]
    count = scope.table_size.ranges[call][1]
    arguments = ", ".join(pointers[array] for array in scope.arrays)
    lines = [
        f"state = {scope.random.getrandbits(32)};",
        f"struct shape shape = {{{', '.join(str(sizes[size]) for size in SIZE_NAMES)}}};",
        f"int *order = shuffled({count}), *picks = repeats({count});",
        f"int *starts = row_starts({count});",
        *setup,
        f"{name}(&shape, draw(1u << 31), order, picks, starts, {arguments});",
        *results,
        "free(order), free(picks), free(starts);",
    ]
    return block("", *map(fixed, lines))


def generate(seed: int, is_dense: bool) -> Program:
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
    scope = Scope(random, sizes, arrays, Index("", longest), is_dense)

    body = [fixed(f"int {', '.join(f'{name} = shape->{name}' for name in SIZE_NAMES)};")]
    body += map(fixed, SCALARS)
    for _ in range(random.choice([1, 1, 1, 1, 2])):
        inside = sequence(scope, random.choice([1, 1, 2, 2, 3]), True)
        body += [fixed("enter_gpu();"), *inside, fixed("exit_gpu();")]
    body.append(Statement(PRINT_SCALARS))
    parameters = ", ".join(f"{array.type} *{array.name}" for array in arrays)
    head = (
        f"__attribute__((noinline)) void regions{seed}(const struct shape *shape, uint32_t salt, "
        f"const int *order, const int *picks, const int *starts, {parameters})"
    )
    driver = [call_of(f"regions{seed}", scope, *call) for call in enumerate(calls)]
    return Program(
        seed, Statement(head, body), Statement(f"static void program{seed}(void)", driver)
    )


def source_lines(programs: list[Program]) -> Iterator[tuple[str, Statement | None]]:
    """A file that runs the programs in turn, and the statement behind each of its lines."""
    for line in Path(__file__).with_name("prelude.h").read_text().splitlines():
        yield line, None
    main = block("int main(void)", "setvbuf(stdout, NULL, _IOLBF, 0);")
    assert main.body
    for program in programs:
        for part in (program.function, program.driver):
            yield "", None
            yield from part.lines(0)
        main.body.append(Statement(f'puts("program {program.seed}"), program{program.seed}();'))
    yield "", None
    yield from main.lines(0)


def source(programs: list[Program]) -> str:
    return "".join(f"{line}\n" for line, _ in source_lines(programs))
