"""Builds all that the checks run, into a folder that needs Python but no compiler."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import project
import testcases
from benchmark import build as benchmarks
from fuzzer import builds, programs
from fuzzer.compare import Comparison, Compiler, Trial

HERE = Path(__file__).resolve().parent
MANIFEST = "manifest.json"
FUZZ_BATCH = 20
LAUNCHER = """#!/bin/sh
here=$(dirname "$0")
exec python3 -B "$here/utils/gpu-check" --packed "$here" "$@"
"""
Entry = dict[str, Any]


@dataclass(frozen=True)
class Contents:
    tests: list[Path]
    levels: list[str]
    fuzz_count: int
    cuda: bool  # The programs that need nvcc.


def option(words: list[str], name: str, default: str) -> list[str]:
    return (words[words.index(name) + 1] if name in words else default).split(",")


def differential_command(source: Path, scratch: Path, options: list[str]) -> list[str]:
    script = testcases.SUPPORT / "differential.py"
    return [sys.executable, "-B", str(script), str(source), f"--scratch={scratch}", *options]


def pack_test(source: Path, levels: list[str], build: Path, folder: Path) -> list[Entry]:
    tools = [build / "bin", Path(project.plain_clang(build)).parent, os.environ["PATH"]]
    env = project.environment(PATH=os.pathsep.join(map(str, tools)), PYTHONPATH=str(HERE.parent))
    entries = []
    for number, options in enumerate(testcases.differentials(source)):
        if not {"cuda", "cuda:0"} & set(option(options, "--devices", "cuda")):
            continue
        allowed = option(options, "--levels", ",".join(levels))
        for level in [level for level in allowed if level in levels] or allowed[-1:]:
            place = Path("tests", f"{testcases.name_of(source)}.{number}")
            command = differential_command(source, folder / place / level, options)
            run = subprocess.run([*command, "--build-only", "--levels", level], env=env,
                                 capture_output=True, text=True)  # fmt: skip
            if run.returncode:
                raise project.ToolError(f"{source} does not build:\n{run.stdout}{run.stderr}")
            built = place / level / f"O{level}"
            shutil.rmtree(folder / built / "temps")
            shutil.copy(source, folder / built)
            name = f"{testcases.name_of(source)} at -O{level}"
            entries.append({"name": name, "source": str(built / source.name), "options": options})
    return entries


def pack_batch(seeds: range, is_dense: bool, compiler: Compiler, folder: Path) -> Entry:
    build = builds.draw(seeds[0], None)
    # The other host has another processor, and a static program no driver.
    flags = [flag.replace("=native", "=haswell") for flag in build.flags]
    build = replace(build, flags=tuple(flag for flag in flags if flag not in builds.HINDRANCES))
    if is_dense:
        tiles = {"OFFLOAD_TILES": "1"}
        build = replace(build, observed=build.observed | tiles, unobserved=build.unobserved | tiles)
    place = Path("fuzz", str(seeds[0]))
    (folder / place).mkdir(parents=True, exist_ok=True)
    batch = [programs.generate(seed, is_dense) for seed in seeds]
    wanted, built = Comparison(compiler, Trial(build, ["cuda"], None)).prepare(
        batch, folder / place
    )
    if built.returncode:
        raise project.ToolError(f"the fuzzer's seeds from {seeds[0]} do not build:\n{built.stderr}")
    (folder / place / "serial").unlink()
    return {"folder": str(place), "seeds": list(seeds), "is_dense": is_dense, "wanted": wanted,
            "build": asdict(build)}  # fmt: skip


def pack_cuda(nvcc: benchmarks.Nvcc, scratch: Path) -> None:
    objects = {path: scratch / f"{path.stem}.o" for path in HERE.glob("*.cu")}
    benchmarks.execute_all([nvcc.compile(source, output) for source, output in objects.items()])
    for source, output in objects.items():
        benchmarks.execute_all(nvcc.link(source.stem.lower(), [output]))


def calibration_estimates(program: Path) -> dict[str, Any]:
    """Made here, so that the other host only has to measure."""
    if not program.exists():
        return {}

    def estimate(name: str) -> Any:
        env = project.environment(GPUSIM_SAMPLE="1")
        return json.loads(
            subprocess.check_output([program, name], env=env, stderr=subprocess.DEVNULL)
        )

    return {name: estimate(name) for name in subprocess.check_output([program], text=True).split()}


def copy_scripts(folder: Path) -> None:
    utils = HERE.parent
    for script in [utils / "gpu-check", *HERE.glob("*.py"), *utils.glob("fuzzer/*.*"),
                   *testcases.SUPPORT.glob("*.py")]:  # fmt: skip
        target = folder / script.relative_to(project.ROOT)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(script, target)
    (folder / "gpu-check").write_text(LAUNCHER)
    (folder / "gpu-check").chmod(0o755)


def pack(build: Path, folder: Path, contents: Contents) -> None:
    sources = testcases.programs_in(contents.tests)
    benchmarks.pack(build, folder, "", contents.cuda, peers=False)
    copy_scripts(folder)
    print("Building the tests and the fuzzer's programs", file=sys.stderr)
    with (
        tempfile.TemporaryDirectory() as scratch,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        compiler, seeds = Compiler(build, Path(scratch)), range(1, contents.fuzz_count + 1)
        tests = pool.map(lambda source: pack_test(source, contents.levels, build, folder), sources)
        # One batch in eight is of the nests that suit tiles.
        batches = pool.map(
            lambda n: pack_batch(
                seeds[n:][:FUZZ_BATCH], n // FUZZ_BATCH % 8 == 2, compiler, folder
            ),
            range(0, len(seeds), FUZZ_BATCH),
        )
        manifest: Entry = {"tests": [entry for test in tests for entry in test], "fuzz": [*batches]}
        if nvcc := contents.cuda and benchmarks.find_nvcc(build, folder):
            pack_cuda(nvcc, Path(scratch))
    manifest["calibration"] = calibration_estimates(
        folder / f"bin/calibration{benchmarks.SIMULATED}"
    )
    (folder / MANIFEST).write_text(json.dumps(manifest))
