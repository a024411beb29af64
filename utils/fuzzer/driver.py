"""The code that makes a program's data, calls it, and prints digests."""

from dataclasses import dataclass
from random import Random

from .model import SIZE_NAMES, Array, Statement, block, fixed
from .nests import CELL, Scope

KINDS = {"uint8_t": "U8", "uint16_t": "U16", "uint32_t": "U32", "uint64_t": "U64", "float": "F32",
         "double": "F64", CELL: "CELL"}  # fmt: skip
MODES = ["UPWARD", "DOWNWARD", "TOWARD_ZERO", "FLUSH_RESULTS", "FLUSH_ALL", "TRAPS", "TRAPS"]


@dataclass(frozen=True)
class Conditions:
    """What a program meets in some of its calls."""

    mapped: str  # `whole` pools, `part` of each, or nothing.
    has_modes: bool
    is_misaligned: bool

    @staticmethod
    def draw(random: Random) -> "Conditions":
        mapped = random.choices(["", "whole", "part"], [75, 20, 5])[0]
        return Conditions(mapped, random.random() < 0.12, random.random() < 0.06)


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


def call_of(
    name: str, scope: Scope, conditions: Conditions, call: int, sizes: dict[str, int]
) -> Statement:
    pick = scope.random.choice
    setup, results = [], []
    pointers: dict[Array, str] = {}
    overlap = call > 0 and scope.chance(0.25)
    for number, kind in enumerate(sorted({array.type for array in scope.arrays})):
        arrays, pool = [array for array in scope.arrays if array.type == kind], f"pool{number}"
        starts, length = lay_out(scope.random, arrays, call, overlap)
        pointers |= {a: f"{pool} + {start}" for a, start in zip(arrays, starts, strict=True)}
        limit = 1000 if kind in ("float", "double", CELL) else pick([50, 2**32 - 1])
        skew = pick([0, 1, 2, 4, 14]) if conditions.is_misaligned else 0
        setup.append(
            f"{kind} *{pool} = ({kind} *)open_pool({KINDS[kind]}, {length}, {limit}u, {skew});"
        )
        if conditions.mapped:
            first, end = 0, length
            if conditions.mapped == "part":
                first, end = sorted(scope.random.sample(range(length + 1), 2))
            size = f"{end - first} * sizeof *{pool}"
            how = pick(["TOFROM", "TOFROM", "TO"])
            setup.append(f"offload_map({pool} + {first}, {size}, OFFLOAD_{how});")
            if how == "TO":
                results.append(f"offload_update_host({pool} + {first}, {size});")
            results.append(f"offload_unmap({pool} + {first});")
        results.append(f"close_pool({KINDS[kind]}, {pool}, {length}, {skew});")
    arguments = ", ".join(pointers[array] for array in scope.arrays)
    fields = [*(sizes[size] for size in SIZE_NAMES), scope.table_size.ranges[call][1]]
    salt = scope.random.getrandbits(31)
    work = [f"{name}(&shape, {salt}, shape.order, shape.picks, shape.starts, {arguments});"]
    if conditions.has_modes:
        mode = pick(MODES) if scope.chance(0.6) else "NEAREST"
        work = [f"set_mode({mode});", *work, "set_mode(NEAREST);"]
    lines = [
        f"struct shape shape = {{{', '.join(map(str, fields))}}};",
        f"open_shape(&shape, {scope.random.getrandbits(32)}u);",
        *setup,
        *work,
        *results,
        "close_shape(&shape);",
    ]
    return block("", *map(fixed, lines))
