"""check_overlap.py PROFILE A B: fails unless half of the shorter of two items is hidden."""

import json
import sys
from pathlib import Path

path, *names = sys.argv[1:]
profile = json.loads(Path(path).read_text())
seconds = {name: total["seconds"] for name, total in profile["totals"].items()}
shorter = min(seconds[name] for name in names)
items = ["uploads", "kernels", "downloads", "pinning", "allocations", "frees"]
hidden = sum(seconds[name] for name in items) - profile["seconds"]
if not 0 < shorter < 2 * hidden:
    sys.exit(f"{hidden} s of {shorter} s are hidden: {seconds}")
