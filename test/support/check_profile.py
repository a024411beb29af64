"""Asserts what the simulator's GPUSIM_PROFILE file says.

A KEY is a dotted path, such as totals.uploads.count. In a list, a number picks an element, and
a name adds up that field of all of them: kernels.launches.
"""

import argparse
import json
import sys
from pathlib import Path


def lookup(value, names):
    if not names:
        return value
    if not isinstance(value, list):
        return lookup(value[names[0]], names[1:])
    if names[0].isdigit():
        return lookup(value[int(names[0])], names[1:])
    return sum(lookup(element, names) for element in value)


def problems(profile, wanted):
    if not profile["kernels"]:
        yield "no kernel ran on the simulator"
    for limits, sign, word in ((wanted.at_most, 1, "most"), (wanted.at_least, -1, "least")):
        for key, limit in (text.split("=") for text in limits):
            try:
                value = lookup(profile, key.split("."))
            except LookupError:
                yield f"the profile has no {key}"
                continue
            if sign * value > sign * float(limit):
                yield f"{key} is {value}, at {word} {limit} wanted"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", type=Path)
    parser.add_argument("--at-most", action="append", default=[], metavar="KEY=N")
    parser.add_argument("--at-least", action="append", default=[], metavar="KEY=N")
    args = parser.parse_args()
    sys.exit("\n".join(problems(json.loads(args.profile.read_text()), args)) or 0)
