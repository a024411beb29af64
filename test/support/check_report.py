"""Asserts what a run's OFFLOAD_REPORT file says."""

import argparse
import json
import sys
from pathlib import Path

EXEMPT = "may be serial"


def add_expectations(parser):
    add = parser.add_argument
    add(
        "--parallel",
        action="store_true",
        help=f"every region launched and no loop is serial, unless its comment says `{EXEMPT}`",
    )
    add("--launched", action="store_true", help="some region launched a parallel kernel")
    add(
        "--serial",
        action="append",
        default=[],
        metavar="REASON",
        help="a loop ran serially for this reason; `any` for any reason",
    )
    add(
        "--at-most",
        action="append",
        default=[],
        metavar="FIELD=N",
        help="a limit on a field, summed over the regions",
    )
    add("--at-least", action="append", default=[], metavar="FIELD=N")


def is_exempt(loop, source):
    path = source if source and source.name == Path(loop["file"]).name else Path(loop["file"])
    if not path.is_file() or loop["line"] < 2:
        return False
    above, line = path.read_text().split("\n")[loop["line"] - 2 : loop["line"]]
    return EXEMPT in line or (above.lstrip().startswith("//") and EXEMPT in above)


def ran_in_parallel(region):
    return region["launches"] > 0 and region["max_work_items"] > 1


def problems(path, wanted, device=None, source=None):
    regions = json.loads(path.read_text())["regions"] if path.exists() else []
    if not regions:
        yield "no region ran"
    serial = [loop for region in regions for loop in region["serial_loops"]]
    for region in regions:
        if wanted.parallel and not ran_in_parallel(region):
            yield f"the region at line {region['line']} launched nothing parallel"
        if device and region["launches"] and not region["device"].startswith(device):
            yield f"the region at line {region['line']} ran on {region['device']}, not {device}"
    for loop in serial:
        if wanted.parallel and not is_exempt(loop, source):
            yield f"the loop at {loop['file']}:{loop['line']} ran serially: {loop['reason']}"
    if wanted.launched and not any(map(ran_in_parallel, regions)):
        yield "no region launched anything parallel"
    reasons = {loop["reason"] for loop in serial}
    for reason in wanted.serial:
        if not (any(reasons) if reason == "any" else reason in reasons):
            yield f"no loop is serial for reason '{reason}'; found {sorted(reasons)}"
    for limits, sign, word in ((wanted.at_most, 1, "most"), (wanted.at_least, -1, "least")):
        for field, limit in (text.split("=") for text in limits):
            total = sum(region[field] for region in regions)
            if sign * total > sign * float(limit):
                yield f"{field} is {total}, at {word} {limit} wanted"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("--device", help="the kind of device that ran the kernels")
    add_expectations(parser)
    args = parser.parse_args()
    sys.exit("\n".join(problems(args.report, args, args.device)) or 0)
