"""usage: report_costs.py REPORT [LAUNCHES]"""

import json
import sys
from pathlib import Path

report = json.loads(Path(sys.argv[1]).read_text())
[region] = report["regions"]
parts = [
    each["seconds"]
    for kind in ("serial_loops", "host_loops", "host_syncs", "units")
    for each in region[kind]
]
if len(sys.argv) > 2:
    kernels = [each for each in report["timeline"] if each["lane"] == "unit"]
    assert sum(each["events"] for each in kernels) == int(sys.argv[2]), kernels
    assert 100 < len(kernels) <= 1200, len(kernels)
else:
    [serial], [host] = region["serial_loops"], region["host_loops"]
    assert serial["seconds"] >= 1 and host["seconds"] >= 0.1, region
    # Nothing is counted twice.
    assert sum(parts) + region["host_seconds"] <= region["seconds"] * 1.01, region
    assert report["costs"][0]["line"] == serial["line"], report["costs"]
    assert {each["lane"] for each in report["timeline"]} >= {"unit", "serial"}
