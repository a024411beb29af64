#!/usr/bin/env bash
# offloads.sh APP: both regions of Inputs/app run in parallel, and know their lines.
set -eux
rm -f "$1.json"
[[ $(OFFLOAD_DEVICE=cpu OFFLOAD_REPORT=$1.json "$1") == "sum 333283335000" ]]
python3 "$(dirname "$0")/../../support/check_report.py" "$1.json" --parallel \
  --at-least calls=2 --at-least line=16
