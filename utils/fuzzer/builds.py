"""Random ways to build and to run a batch of programs."""

import re
from dataclasses import dataclass
from random import Random

# An optimised build takes three times as long, nearly all of it after the plugin.
LEVELS: dict[str, float] = {"-O0": 45, "-Og": 10, "-O1": 12, "-O2": 22, "-O3": 6, "-Os": 5}
STRICT = "-offload-fp=strict"
# The programs misalign arrays on purpose.
UNDEFINED = "-fsanitize=undefined -fno-sanitize=alignment -fno-sanitize-recover=all"
# With these, loops may rightly stay serial on some device.
HINDRANCES = ("-fsanitize=memory", "--coverage", "-fprofile-instr-generate", "-static")


@dataclass(frozen=True)
class Build:
    flags: tuple[str, ...]
    # For the run with a report, and for the run without one.
    observed: dict[str, str]
    unobserved: dict[str, str]

    @property
    def is_strict(self) -> bool:
        return STRICT in self.flags

    @property
    def is_hindered(self) -> bool:
        # Output cannot wait behind a sanitizer's printf, and the sum inside must keep its order.
        if self.is_strict and "-fsanitize=address" in self.flags:
            return True
        return "FUZZ_CONTAINER" in self.observed or any(f in self.flags for f in HINDRANCES)

    @property
    def defines(self) -> list[str]:
        """Tell prelude.h which arithmetic has one right answer."""
        is_fast = any(re.search("fast-math|-Ofast|unsafe-math", flag) for flag in self.flags)
        return ["-DFUZZ_STRICT"] * self.is_strict + ["-DFUZZ_FAST_MATH"] * is_fast

    @property
    def plain_flags(self) -> list[str]:
        """The same build, for a clang without the plugin."""
        return re.sub(r"-mllvm -offload\S*", "", " ".join(self.flags)).split()

    @property
    def library_flags(self) -> tuple[str, ...]:
        """MemorySanitizer has to see every store."""
        return tuple(flag for flag in self.flags if flag == "-fsanitize=memory")


def weighted(random: Random, weights: dict[str, float]) -> str:
    return random.choices(list(weights), list(weights.values()))[0]


def draw_flags(random: Random) -> str:
    def sometimes(probability: float, *flags: str) -> str:
        chosen = random.choice(flags)
        return chosen if random.random() < probability else ""

    contraction = ("-ffp-contract=fast", "-ffp-contract=off", "-ffp-contract=on")
    strict = f"-mllvm {STRICT}"
    arithmetic = weighted(random, {"": 50, strict: 28, "-ffast-math": 16, "-ffinite-math-only": 6})
    instruments = weighted(random, {
        "": 84, UNDEFINED: 7, "-fsanitize=address": 3, **dict.fromkeys(HINDRANCES, 1.5),
    })  # fmt: skip
    # The OpenMP and C++ libraries are neither instrumented nor always there as archives.
    is_bare = instruments in ("-fsanitize=memory", "-static")
    return " ".join([
        weighted(random, LEVELS),
        arithmetic,
        sometimes(0.7 if arithmetic == strict else 0.2, *contraction),
        sometimes(0.5 if arithmetic == strict else 0.2, "-march=native"),
        sometimes(0.3, "-fopenmp-simd", "-fopenmp-simd" if is_bare else "-fopenmp"),
        sometimes(0 if is_bare else 0.15, "-xc++"),
        sometimes(0.15, "-g"),
        sometimes(0.25, "-fPIC", "-fwrapv", "-fno-strict-aliasing", "-fno-math-errno"),
        instruments,
    ])  # fmt: skip


def draw(seed: int, flags: str | None) -> Build:
    random = Random(f"build {seed}")
    drawn = draw_flags(random)
    both = {"OMP_NUM_THREADS": random.choice("2235"), "GPUSIM_SEED": str(seed)}
    if random.random() < 0.05:
        both["FUZZ_CONTAINER"] = "1"
    observed = {"OFFLOAD_VERIFY": "1"} if random.random() < 0.1 else {}
    variations = [
        {"OFFLOAD_MEMORY_LIMIT": random.choice(["32K", "256K"])},
        {"OFFLOAD_GROUP_SIZE": random.choice(["32", "256"])},
        {"OFFLOAD_TILES": "1"},
        {"OFFLOAD_VARIANT": "cooperative"},
        {"OFFLOAD_VARIANT": "packed", "OFFLOAD_TILES": "0"},
        {"OFFLOAD_DEVICE": "auto"},
    ]
    unobserved = random.choice(variations) if random.random() < 0.5 else {}
    return Build(tuple((flags or drawn).split()), both | observed, both | unobserved)
