#!/bin/sh
# How the released inputs in this folder were made. They stay as they are: a later release
# gets a folder of its own.
#
# usage: record.sh PREFIX LIBGPUSIM, where PREFIX is an install of the release.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

"$1/bin/offload-cc" -O1 -fPIC -fno-ident -ffile-compilation-dir=. -c loops.c -o "$work/loops.o"
gzip -9n <"$work/loops.o" >loops.o.gz
"$1/bin/offload-cc" "$work/loops.o" same_host.c -o "$work/loops"

export OFFLOAD_CUDA_LIBRARY="$2" OFFLOAD_CACHE_DIR="$work" OMP_NUM_THREADS=2
OFFLOAD_DEVICE=cuda OFFLOAD_REPORT=report.json "$work/loops"
OFFLOAD_DEVICE=cuda "$work/loops" 20
OFFLOAD_DEVICE=auto "$work/loops" 2000
cp -r "$work/history" .
