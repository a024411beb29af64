"""Builds an MPI program with and without Offload, and compares what its ranks print."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import simulator

# The ranks only talk through this machine's memory.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_osc": "sm,pt2pt",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
}
MPICH = {"UCX_TLS": "self,sm", "UCX_LOG_LEVEL": "error"}


def run(command: list[str], **env: str) -> str:
    settings = os.environ | OPEN_MPI | MPICH | env
    return subprocess.run(
        command, env=settings, stdout=subprocess.PIPE, text=True, timeout=240, check=True
    ).stdout


def build(args: argparse.Namespace, compiler: str, name: str) -> str:
    include = Path(shutil.which("offload-cc") or "").parents[1] / "include"
    program = str(args.scratch / name)
    wrapper, sources = "mpicc", [str(args.source)]
    if args.source.suffix == ".f90":
        wrapper = "mpifort"
        if args.mpi == "openmpi":  # Its mpif-sizeof.h has kinds that flang lacks.
            parts = ["config", "constants", "handles", "externals", "sentinels"]
            lines = [f"      include 'mpif-{part}.h'\n" for part in parts]
            (args.scratch / "mpif.h").write_text("".join(lines))
            sources.append(f"-I{args.scratch}")
        if compiler == "gfortran":
            (args.scratch / "modules").mkdir()
            sources = [f"-J{args.scratch}/modules", str(include / "offload.f90"), *sources]
    names = ["OMPI_CC", "OMPI_FC", "MPICH_CC", "MPICH_FC"]
    run([f"{wrapper}.{args.mpi}", "-O2", f"-I{include}", *sources, "-o", program],
        **dict.fromkeys(names, compiler))  # fmt: skip
    return program


def on_device(args: argparse.Namespace, command: list[str], device: str) -> tuple[str, list[Any]]:
    """What it printed, and each rank's regions."""
    log, report = args.scratch / "log", args.scratch / "report.json"
    for old in args.scratch.glob("report.json*"):
        old.unlink()
    library = os.environ["TEST_SIMULATOR"] if device == "cuda" else ""
    settings = simulator.settings(Path(library) if library else None, log)
    printed = run(command, OFFLOAD_DEVICE=device, OFFLOAD_REPORT=str(report), **settings)
    if simulator.complaints(log):
        sys.exit(simulator.complaints(log))
    files = sorted(args.scratch.glob("report.json*"))
    return printed, [json.loads(file.read_text())["regions"] for file in files]


def traffic(regions: list[Any]) -> int:
    return sum(region["bytes_to_device"] + region["bytes_from_device"] for region in regions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("source", type=Path)
    add("mpi", choices=["openmpi", "mpich"])
    add("--scratch", type=Path, required=True)
    add("--ranks", default="4")
    add("--devices", default=os.environ["TEST_DEVICES"])
    add("--step-bytes", type=int, help="what a rank may move in a step; its argument counts steps")
    args = parser.parse_args()
    shutil.rmtree(args.scratch, ignore_errors=True)
    args.scratch.mkdir(parents=True)
    is_fortran = args.source.suffix == ".f90"
    serial = build(args, "gfortran" if is_fortran else "clang", "serial")
    offloaded = build(args, "offload-fortran" if is_fortran else "offload-cc", "offloaded")
    for ranks in args.ranks.split(","):
        launch = [f"mpiexec.{args.mpi}", "-n", ranks]
        wanted = run([*launch, serial, "6"])
        for device in set(args.devices.split(",")) & set(os.environ["TEST_DEVICES"].split(",")):
            where = f"on {ranks} ranks and {device}"
            printed, reports = on_device(args, [*launch, offloaded, "6"], device)
            if not wanted or printed != wanted:
                sys.exit(f"{where} it printed {printed!r}, and should print {wanted!r}")
            if len(reports) != int(ranks) or not all(r[0]["launches"] for r in reports):
                sys.exit(f"{where}, not every rank reported launches")
            if args.step_bytes and device == "cuda" and ranks == args.ranks.split(",")[-1]:
                _, shorter = on_device(args, [*launch, offloaded, "4"], device)
                pairs = zip(reports, shorter, strict=True)
                most = max(traffic(a) - traffic(b) for a, b in pairs) // 2
                if most > args.step_bytes:
                    sys.exit(f"{where}, a step moved {most} bytes")
        print(wanted, end="")


if __name__ == "__main__":
    main()
