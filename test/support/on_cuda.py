"""Runs a command with OFFLOAD_DEVICE=cuda, and fails if the simulator complains."""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path

import simulator

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--log", type=Path, required=True)
parser.add_argument("--library", type=Path, help="the simulator; default: the real driver")
parser.add_argument("--profile", type=Path)
parser.add_argument("command", nargs=argparse.REMAINDER)
args = parser.parse_args()

settings = {"OFFLOAD_DEVICE": "cuda", **simulator.settings(args.library, args.log)}
if args.profile:
    args.profile.unlink(missing_ok=True)
    settings["GPUSIM_PROFILE"] = str(args.profile)
status = subprocess.run(args.command, env=os.environ | settings).returncode
if complaints := simulator.complaints(args.log):
    print(f"the simulator complained:\n{complaints}", file=sys.stderr, flush=True)
    # `not` accepts any exit status, but no signal.
    status = -signal.SIGKILL
if status < 0:
    signal.raise_signal(-status)
sys.exit(status)
