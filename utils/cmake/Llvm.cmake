# Finds LLVM ${OFFLOAD_LLVM_VERSION} and sets OFFLOAD_CLANG to its clang.

if(NOT OFFLOAD_LLVM_VERSION MATCHES "^(19|22)$")
  message(FATAL_ERROR
    "OFFLOAD_LLVM_VERSION is '${OFFLOAD_LLVM_VERSION}'; use 22 or 19.")
endif()

find_package(LLVM CONFIG HINTS /usr/lib/llvm-${OFFLOAD_LLVM_VERSION})
if(NOT LLVM_VERSION_MAJOR EQUAL OFFLOAD_LLVM_VERSION)
  message(FATAL_ERROR
    "Offload is set to build for LLVM ${OFFLOAD_LLVM_VERSION}, but LLVM_DIR is "
    "'${LLVM_DIR}'. Run utils/setup and use a new build folder, or set "
    "LLVM_DIR and OFFLOAD_LLVM_VERSION to match.")
endif()

find_program(OFFLOAD_CLANG clang
  PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

# Without it, regions under -flto reach only their own file.
find_program(OFFLOAD_LLD ld.lld PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
find_program(OFFLOAD_FLANG flang PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
