"""Passes every saved device image through the validators that are installed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

# The prefix of the modules that the simulator has loaded. It has given them to ptxas.
LOADED = "loaded"


def commands(image):
    if image.suffix == ".spv":
        yield ["spirv-val", "--target-env", "spv1.2", image]
        yield ["llvm-spirv-19", "-r", image, "-o", os.devnull]
    else:
        # CUDA 13's ptxas no longer targets sm_70, but still reads its PTX.
        yield ["ptxas", "-v", "-arch=sm_90", image, "-o", os.devnull]


def images(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix in (".spv", ".ptx"))


def problems(folder, allow_spills=True):
    seen = {image.read_bytes() for image in folder.rglob(f"{LOADED}.*.ptx")}
    for image in images(folder):
        if (content := image.read_bytes()) in seen:
            continue
        seen.add(content)
        for command in commands(image):
            if not shutil.which(command[0]):
                continue
            run = subprocess.run(command, capture_output=True, text=True)
            if run.returncode:
                yield f"{command[0]} rejects {image}:\n{run.stdout}{run.stderr}"
            elif not allow_spills and re.search(r"\b[1-9]\d* bytes spill", run.stderr):
                yield f"{image} spills registers:\n{run.stderr}"


if __name__ == "__main__":
    folder = Path(sys.argv[-1])
    if not images(folder):
        sys.exit(f"no *.spv or *.ptx under {folder}")
    sys.exit("\n".join(problems(folder, "--no-spills" not in sys.argv)) or 0)
