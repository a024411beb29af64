"""Fails if a kernel's estimate in one profile exceeds that in another by a factor."""

import json
import sys
from pathlib import Path


def times(path):
    kernels = json.loads(Path(path).read_text())["kernels"]
    return {kernel["name"].removeprefix("cuda_"): kernel["seconds"] for kernel in kernels}


ours, theirs = times(sys.argv[1]), times(sys.argv[2])
ratios = {name: ours[name] / seconds for name, seconds in theirs.items()}
for name, ratio in ratios.items():
    print(f"{ratio:.2f} {name}")
sys.exit(not ratios or max(ratios.values()) > float(sys.argv[3]))
