#!/usr/bin/env bash
# make-both.sh FOLDER BUILD MAKE_ARGUMENT...: makes FOLDER/serial and FOLDER/offloaded.
set -eu
folder=$1 build=$2
shift 2
rm -rf "$folder"
mkdir -p "$folder/serial" "$folder/offloaded"
make=(make -f "$(dirname "$0")/Makefile" "$@")
"${make[@]}" -C "$folder/serial" CC=clang CXX=clang++ CPPFLAGS="-I$build/include"
"${make[@]}" -C "$folder/offloaded" CC=offload-cc CXX=offload-c++
