# shellcheck shell=bash disable=SC2034
# Shared by the scripts in this folder and by .ci/run. A script sets `usage`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
opencl_prefix=/opt/offload-opencl
tools_prefix=/opt/offload-tools
lit=/usr/lib/llvm-22/bin/lit
usage=

step() {
  printf '\n==> [%d:%02d] %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"
}

die() {
  echo "$0: $*" >&2
  exit 1
}

bad_usage() {
  printf '%s: unexpected "%s"\n%s\n' "$0" "$1" "$usage" >&2
  exit 2
}

standard_options() {
  case ${1-} in
    -h | --help) echo "$usage" ;;
    --version) echo "${0##*/} $(sed -n 's/^project(Offload VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")" ;;
    *) return 0 ;;
  esac
  exit
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$1
  shift
  if (($#)) || [[ ! -f $folder/build.ninja ]]; then
    CC=${CC:-clang-22} CXX=${CXX:-clang++-22} \
      cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING "$@"
  fi
}
