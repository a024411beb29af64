"""Builds a program with and without the plugin, runs both and compares them.

Exit status, standard output and all that check.h records must agree, at each
optimisation level and on each device. Every device image is validated. Without
a GPU, `cuda` is the simulator, and any complaint of its is a failure.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import check_report
import records
import simulator
import validate

DRIVERS = {
    ".c": ("clang", "offload-cc"),
    ".cpp": ("clang++", "offload-c++"),
    ".f90": ("flang", "offload-fortran"),
}


def run(command, **env):
    return subprocess.run(
        command, env=os.environ | env, capture_output=True, text=True, errors="replace", timeout=300
    )


def build(args, driver, output, *flags):
    include = Path(shutil.which("offload-cc")).parents[1] / "include"
    standard = ["-std=c++20"] if args.source.suffix == ".cpp" else []
    if args.source.suffix == ".f90":
        modules = output.with_suffix(".modules")
        modules.mkdir()
        standard = [f"-J{modules}", f"-I{modules}"]
        standard += [str(include / "offload.f90")] if driver == "flang" else []
    command = [
        driver,
        *standard,
        f"-I{include}",
        f"-I{Path(__file__).parent}",
        *map(str, [*args.also, args.source]),
        *shlex.split(args.flags),
        *flags,
        "-lm",
        "-o",
        str(output),
    ]
    result = run(command)
    print(shlex.join(command), result.stderr, sep="\n")
    if result.returncode:
        sys.exit("the build failed")
    return result.stderr


def recorded_run(command, record, **env):
    record.write_bytes(b"")
    return run(command, CHECK_FILE=str(record), **env)


def problems_at(level, args):
    folder = args.scratch / f"O{level}"
    (folder / "temps").mkdir(parents=True)
    plain, wrapper = DRIVERS[args.source.suffix]
    build(args, plain, folder / "serial", f"-O{level}")
    remarks = build(
        args,
        wrapper,
        folder / "offloaded",
        f"-O{level}",
        "-Rpass-missed=offload",
        "-mllvm",
        f"-offload-save-temps={folder}/temps",
        *shlex.split(args.plugin_flags),
    )
    if args.build_only:
        return
    devices = args.devices.split(",")
    if "libdevice" in remarks and "libdevice" not in os.environ["TEST_FEATURES"].split(","):
        print("SKIPPED: cuda, which needs libdevice for this program")
        devices = [device for device in devices if not device.startswith("cuda")]
    for problem in problems_of(folder / "serial", folder / "offloaded", devices, folder, args):
        yield f"-O{level} {problem}"


def problems_of(serial, offloaded, devices, folder, args):
    wanted = recorded_run([serial], folder / "serial.record")
    if not wanted.stdout and not (folder / "serial.record").stat().st_size:
        yield "the serial build gave nothing to compare"
    for device in devices:
        record, report = folder / f"{device}.record", folder / f"{device}.json"
        log = folder / f"{device}.log"
        library = os.environ["TEST_SIMULATOR"] if device.startswith("cuda") else None
        settings = {
            **simulator.settings(library, log),
            "GPUSIM_DUMP": str(folder / validate.LOADED),
            "OFFLOAD_DEVICE": device,
            "OFFLOAD_REPORT": str(report),
            "OFFLOAD_CACHE_DIR": str(folder / "cache"),
            **dict(setting.split("=", 1) for setting in args.env),
        }
        got = recorded_run([*shlex.split(args.under), offloaded], record, **settings)
        found = ["the simulator complained"] if simulator.complaints(log) else []
        if got.returncode != wanted.returncode:
            found.append(f"exit status {got.returncode}, should be {wanted.returncode}")
        elif got.stdout != wanted.stdout:
            found.append(f"printed {got.stdout[-300:]!r}, should print {wanted.stdout[-300:]!r}")
        else:
            found += records.differences(folder / "serial.record", record, args.tolerance)
            found += check_report.problems(report, args, device.split(":")[0], args.source)
        yield from (f"on {device}: {problem}\n{got.stderr}" for problem in found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("source", type=Path)
    add("--also", action="append", default=[], metavar="FILE", help="another source file")
    add("--built", nargs=2, metavar=("SERIAL", "OFFLOADED"), help="compare these instead")
    add("--build-only", action="store_true", help="leave both programs in the scratch folder")
    add("--under", default="", metavar="COMMAND", help="run the offloaded program under it")
    add("--scratch", type=Path, required=True)
    add("--flags", default="", help="for both builds; write --flags='-a -b'")
    add("--plugin-flags", default="", help="for the build with the plugin")
    add("--env", action="append", default=[], metavar="NAME=VALUE")
    add("--tolerance", type=float, help="relative, for floating-point records")
    add("--levels", default=os.environ.get("TEST_LEVELS"))
    add("--devices", default=os.environ.get("TEST_DEVICES"))
    check_report.add_expectations(parser)
    args = parser.parse_args()
    if not (args.parallel or args.launched or args.serial):
        parser.error("a fallback hides failures: give --parallel, --launched or --serial")

    shutil.rmtree(args.scratch, ignore_errors=True)
    args.scratch.mkdir(parents=True)
    if args.built:
        found = list(problems_of(*args.built, args.devices.split(","), args.scratch, args))
    else:
        found = [found for level in args.levels.split(",") for found in problems_at(level, args)]
    if not args.build_only:
        found += validate.problems(args.scratch)
    sys.exit("\n".join(found) or 0)


if __name__ == "__main__":
    main()
