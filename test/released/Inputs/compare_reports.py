"""usage: compare_reports.py RELEASED_REPORT REPORT"""

import json
import sys
from pathlib import Path


def fields(value, path="report"):
    """The path and the kind of everything in it."""
    yield path, "number" if type(value) in (int, float) else type(value).__name__
    if isinstance(value, dict):
        for name, part in value.items():
            yield from fields(part, f"{path}.{name}")
    elif isinstance(value, list):
        for part in value:
            yield from fields(part, f"{path}[]")


released, today = (json.loads(Path(name).read_text()) for name in sys.argv[1:])
missing = sorted(set(fields(released)) - set(fields(today)))
problems = [f"there is no {kind} {path}" for path, kind in missing]
if today["version"] != released["version"]:
    problems.append(f"the version is {today['version']}")
sys.exit("\n".join(problems) or 0)
