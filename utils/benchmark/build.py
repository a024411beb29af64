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
    for script in [HERE.parent / "bench", HERE.parent / "project.py", *HERE.glob("*.py")]:
        shutil.copy(script, folder / script.relative_to(project.ROOT))


def pack(build: Path, folder: Path, cflags: str, cuda: bool) -> None:
    clang = project.plain_clang(build)
    for part in ("bin", "lib", "utils/benchmark"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    copy_runner(build, clang, folder)
    common = ["-std=c++17", "-O3", f"-I{HERE}/harness"]
    options = [*common, *shlex.split(cflags), f"-I{build}/include"]
    plain = [clang, "--driver-mode=g++", *options]
    polly = ["-polly", "-polly-parallel", "-polly-omp-backend=LLVM"]
    variants: dict[str, Command] = {
        "serial": plain,
        "polly": [*plain, *(word for option in polly for word in ("-mllvm", option)), "-lomp",
                  f"-L{Path(clang).resolve().parents[1]}/lib"],
        "openmp": [*plain, "-fopenmp"],
        "offload": [project.wrapper(build, "offload-c++"), *options],
    }  # fmt: skip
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
        if nvcc := cuda and shutil.which("nvcc"):
            # sm_90 code, and PTX for every GPU that the toolkit supports.
            compiler = [nvcc, *common, "--expt-relaxed-constexpr",
                        "-gencode=arch=compute_75,code=compute_75",
                        "-gencode=arch=compute_90,code=sm_90"]  # fmt: skip
            kernels = {path.stem: path for path in HERE.glob("cuda/*.cu")}
            objects += [[*compiler, "-c", path, "-o", object_of(path)] for path in kernels.values()]
            libraries = ["-lcublas", "-Xlinker", f"-rpath={Path(nvcc).parents[1]}/lib64"]
            rest = [*harness, *(object_of(kernels[k]) for k in ("Grids", "Programs", "Streams"))]
            inputs: dict[str, Command] = {
                "plain-cuda": [object_of(kernels["Products"]), *rest],
                "cublas": [object_of(kernels["Cublas"]), *rest, *libraries],
                "cuda-limits": [object_of(kernels["Limits"]), *libraries],
            }
            programs += [
                [*compiler, *files, "-o", folder / "bin" / name] for name, files in inputs.items()
            ]
        execute_all(objects)
        execute_all(programs)
