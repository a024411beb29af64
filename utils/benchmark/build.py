"""Builds one executable for each variant, into a folder that needs no compiler to run."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import project

HERE = Path(__file__).resolve().parent
RELOCATABLE = "-Wl,-rpath,$ORIGIN/../lib"
COMMON = ["-std=c++17", "-O3", f"-I{HERE}/harness"]
SIMULATED = "-simulated"
Command = Sequence[str | Path]


def execute(command: Command) -> None:
    if subprocess.run(command).returncode:
        raise project.ToolError("this failed: " + shlex.join(map(str, command)))


def execute_all(commands: list[Command]) -> None:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(execute, commands))


def copy_runner(build: Path, clang: str, folder: Path) -> None:
    for library in (build / "lib").glob("liboffload_*.so*"):
        shutil.copy(library, folder / "lib")
    shutil.copy(build / "bin/offload-info", folder / "bin")
    shutil.copy(Path(clang).resolve().parents[1] / "lib/libomp.so.5", folder / "lib")
    shutil.copy(project.ROOT / "CMakeLists.txt", folder)
    for script in [HERE.parent / "bench", *HERE.parent.glob("*.py"), *HERE.glob("*.py")]:
        shutil.copy(script, folder / script.relative_to(project.ROOT))


class Nvcc:
    """Compiles CUDA once, and links it twice: for a GPU, and as NAME-simulated."""

    def __init__(self, path: str, build: Path, folder: Path) -> None:
        self.path, self.folder = path, folder
        self.simulating = build / "test/bin/gpusim-nvcc"

    def compile(self, source: Path, output: Path) -> Command:
        # The simulator takes the first PTX, as plain text. The second serves older GPUs.
        return [self.path, *COMMON, "--expt-relaxed-constexpr", "--no-compress",
                "-gencode=arch=compute_90,code=[sm_90,compute_90]",
                "-gencode=arch=compute_75,code=compute_75",
                "-c", source, "-o", output]  # fmt: skip

    def link(self, name: str, inputs: Command, needs_cublas: bool = False) -> list[Command]:
        output = self.folder / "bin" / name
        libraries = Path(self.path).parents[1] / "lib64"
        if needs_cublas:
            return [[self.path, *inputs, "-lcublas", f"-Xlinker=-rpath={libraries}", "-o", output]]
        commands: list[Command] = [
            [self.path, *inputs, f"-L{libraries}/stubs", "-lcuda", "-o", output]
        ]
        if self.simulating.is_file():
            commands.append([self.simulating, *inputs, "-o", f"{output}{SIMULATED}"])
        return commands


def find_nvcc(build: Path, folder: Path) -> Nvcc | None:
    path = shutil.which("nvcc") or shutil.which("nvcc", path="/usr/local/cuda/bin")
    return Nvcc(path, build, folder) if path else None


def pack(build: Path, folder: Path, cflags: str, cuda: bool, peers: bool = True) -> None:
    """The peers are Polly and OpenMP."""
    clang = project.plain_clang(build)
    for part in ("bin", "lib", "utils/benchmark"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    copy_runner(build, clang, folder)
    options = [*COMMON, *shlex.split(cflags), f"-I{build}/include"]
    plain = [clang, "--driver-mode=g++", *options]
    variants: dict[str, Command] = {
        "offload": [project.wrapper(build, "offload-c++"), *options],
        "serial": plain,
    }
    if peers:
        polly = ["-polly", "-polly-parallel", "-polly-omp-backend=LLVM"]
        variants["openmp"] = [*plain, "-fopenmp"]
        variants["polly"] = [*plain, *(word for option in polly for word in ("-mllvm", option)),
                             "-lomp", f"-L{Path(clang).resolve().parents[1]}/lib"]  # fmt: skip
    print("Building the benchmarks", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:

        def object_of(source: Path) -> Path:
            return Path(scratch, source.name + ".o")

        sources = sorted(HERE.glob("harness/*.cpp"))
        harness = list(map(object_of, sources))
        loops = sorted(HERE.glob("loops/*.cpp"))
        objects: list[Command] = [[*plain, "-c", path, "-o", object_of(path)] for path in sources]
        programs: list[Command] = [
            [compiler, RELOCATABLE, *flags, *loops, *harness, "-o", folder / "bin" / name]
            for name, (compiler, *flags) in variants.items()
        ]
        if nvcc := cuda and find_nvcc(build, folder):
            kernels = {path.stem: object_of(path) for path in HERE.glob("cuda/*.cu")}
            objects += [nvcc.compile(path, object_of(path)) for path in HERE.glob("cuda/*.cu")]
            shared = ("Grids", "Programs", "Solvers", "Streams")
            rest = [*harness, *(kernels[name] for name in shared)]
            programs += nvcc.link("plain-cuda", [kernels["Products"], *rest])
            programs += nvcc.link("cublas", [kernels["Cublas"], *rest], needs_cublas=True)
            programs += nvcc.link("cuda-limits", [kernels["Limits"]], needs_cublas=True)
        execute_all(objects)
        execute_all(programs)
