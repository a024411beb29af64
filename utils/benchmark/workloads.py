"""The workloads of the speed table, and their sizes."""

from collections.abc import Callable
from dataclasses import dataclass

SIZES = ("quick", "medium", "full")
Size = tuple[int, int]
SKIP = (0, 0)


@dataclass(frozen=True)
class Workload:
    label: str
    quick: Size
    medium: Size
    full: Size
    shape: str  # How to print a size.
    # The bytes that the kernels must move in device memory, or their arithmetic.
    traffic: Callable[[int, int], int] | None = None
    flops: Callable[[int, int], int] | None = None
    has_cublas: bool = False
    has_openmp: bool = True
    # If data steers it, or its blocks wait for each other, the simulator may skip no work. It
    # then takes this size at most.
    unsampled: Size | None = None

    @property
    def name(self) -> str:
        """What harness/Workloads.cpp calls it."""
        return self.label.removesuffix("-4k")

    def size(self, size: str) -> Size:
        return (self.quick, self.medium, self.full)[SIZES.index(size)]


def images(name: str, traffic: Callable[[int, int], int]) -> list[Workload]:
    photo, uhd = (1600, 1067), (3840, 2160)
    return [
        Workload(name, (160, 107), photo, photo, "{}x{}", traffic),
        Workload(f"{name}-4k", (384, 216), uhd, uhd, "{}x{}", traffic),
    ]


def product_flops(n: int, _: int) -> int:
    return 2 * n**3


# fmt: off
WORKLOADS = [
    Workload("sgemm", (100, 0), (1024, 0), (4096, 0), "{}²", flops=product_flops, has_cublas=True),
    Workload("dgemm", (100, 0), (768, 0), (2048, 0), "{}²", flops=product_flops, has_cublas=True),
    Workload("dgemm-4k", SKIP, SKIP, (4096, 0), "{}²", flops=product_flops, has_cublas=True),
    Workload("min-plus", (100, 0), (768, 0), (2048, 0), "{}²"),
    Workload("syrk", (100, 0), (768, 0), (2048, 0), "{}²", has_cublas=True),
    Workload("matvec-pair", (300, 0), (4096, 0), (8192, 0), "{}²",
             lambda n, _: 16 * n * n, has_cublas=True),
    Workload("transpose", (300, 0), (4096, 0), (8192, 0), "{}²", lambda n, _: 8 * n * n),
    Workload("jacobi2d", (100, 5), (1024, 50), (2048, 500), "{}², {} steps",
             lambda n, steps: 32 * n * n * steps),
    Workload("heat3d", (20, 5), (128, 20), (256, 100), "{}³, {} steps",
             lambda n, steps: 32 * n**3 * steps),
    Workload("lu", (60, 0), (1024, 0), (4096, 0), "{}²"),
    Workload("edit-distance", (100, 0), (4096, 0), (16384, 0), "{}²", has_openmp=False),
    Workload("line-solver", (60, 0), (2048, 0), (2048, 0), "{}²"),
    Workload("trmm", (50, 0), (768, 0), (1024, 0), "{}²"),
    Workload("intervals", (50, 0), (768, 0), (1024, 0), "{}²"),
    Workload("paths", (30, 0), (768, 0), (1024, 0), "{}²", has_openmp=False),
    Workload("substitution", (150, 0), (2048, 0), (2048, 0), "{}²", has_openmp=False),
    Workload("springs", (3000, 5), (1 << 20, 20), (1 << 23, 100), "{} springs, {} steps"),
    Workload("long-rows", (100, 100), (32768, 256), (65536, 512), "{} rows of {}",
             unsampled=(2048, 512)),
    Workload("cg", (60, 10), (512, 100), (2048, 200), "{}² rows, {} iterations",
             unsampled=(256, 20)),
    Workload("nbody", (300, 2), (4096, 4), (32768, 5), "{} bodies, {} steps"),
    Workload("monte-carlo", (2000, 8), (100_000, 32), (4_000_000, 64), "{} paths, {} fixings"),
    Workload("black-scholes", (20_000, 0), (1 << 22, 0), (1 << 25, 0), "{} options"),
    Workload("histogram", (50_000, 0), (1 << 26, 0), (1 << 29, 0), "{} bytes", lambda n, _: n),
    Workload("scan", (50_000, 0), (1 << 24, 0), (1 << 27, 0), "{} words", lambda n, _: 8 * n,
             has_openmp=False, unsampled=(1 << 21, 0)),
    *images("grey", lambda width, height: 5 * width * height),
    *images("levels", lambda width, height: 8 * width * height),
    *images("conv3", lambda width, height: 8 * width * height),
    *images("conv5", lambda width, height: 8 * width * height),
]
# fmt: on
