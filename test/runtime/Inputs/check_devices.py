"""Asserts what a report says of each device."""

import argparse
import json
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("report", type=Path)
parser.add_argument("--count", type=int, required=True, help="devices that ran kernels")
parser.add_argument("--share", type=float, help="the most that each was sent, as a part of...")
parser.add_argument("--of", type=Path, help="...what one device was sent in this other report")
parser.add_argument("--peak", type=int, help="the most memory that each used")
args = parser.parse_args()

devices = json.loads(args.report.read_text())["devices"]
assert len(devices) == args.count, devices
for device in devices:
    assert device["launches"] > 0, device
    if args.share:
        (alone,) = json.loads(args.of.read_text())["devices"]
        assert device["bytes_to_device"] <= args.share * alone["bytes_to_device"], (device, alone)
    if args.peak:
        assert device["peak_memory"] <= args.peak, device
