"""What the Python tools in this folder know about the checkout."""

import argparse
import os
import re
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
POCL_PREFIX = Path("/opt/offload-opencl")
POCL_VENDORS = POCL_PREFIX / "etc/OpenCL/vendors"


class ToolError(Exception):
    """Ends a tool with a message, not a traceback."""


def new_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=name, description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    versions = re.findall(r"Offload VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())
    parser.add_argument("--version", action="version", version=f"{name} {versions[0]}")
    return parser


def names_from(known: Iterable[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if unknown := [name for name in text.split(",") if name not in known]:
            raise argparse.ArgumentTypeError(f"'{unknown[0]}' is not one of {', '.join(known)}")
        return text.split(",")

    return parse


def environment(**settings: str) -> dict[str, str]:
    """The caller's environment, with the OpenCL driver of utils/setup as the default."""
    defaults = {"OCL_ICD_VENDORS": str(POCL_VENDORS)} if POCL_VENDORS.is_dir() else {}
    return {**defaults, **os.environ, **settings}


def describe_machine(prefix: Path, **settings: str) -> str:
    """In Markdown: the processor, and what the offload-info under the prefix says."""
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    run = subprocess.run(
        [prefix / "bin/offload-info"], env=environment(**settings), capture_output=True, text=True
    )
    cores = len(os.sched_getaffinity(0))
    return f"{', '.join(set(names))}, {cores} cores\n\n```\n{run.stdout}{run.stderr}```"


def wrapper(build: Path, name: str) -> Path:
    if not (build / "lib/offload.so").is_file():
        raise ToolError(f"{build} has no lib/offload.so; build Offload first, or pass --build")
    return build.resolve() / "bin" / name


def plain_clang(build: Path) -> str:
    """The clang that the plugin in a build tree or install prefix was built for."""
    script = wrapper(build, "offload-cc").read_text()
    return str(re.findall(r'^clang=\("(.*?)"', script, re.MULTILINE)[0])
