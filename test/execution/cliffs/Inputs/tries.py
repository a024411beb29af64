"""Checks that a report counts at most so many runs of serial loops."""

import json
import sys
from pathlib import Path

regions = json.loads(Path(sys.argv[1]).read_text())["regions"]
runs = sum(loop["runs"] for region in regions for loop in region["serial_loops"])
sys.exit(0 if 0 < runs <= int(sys.argv[2]) else f"{runs} runs")
