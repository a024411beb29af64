cmake_minimum_required(VERSION 3.24)
project(Offload VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Runs ordinary C and C++ loops on a GPU")

set(OFFLOAD_LLVM_VERSION 22 CACHE STRING "The LLVM to build for: 22 or 19")
set(OFFLOAD_OPENCL_PREFIX /opt/offload-opencl CACHE PATH
  "Where utils/setup put PoCL")
set(OFFLOAD_TOOLS_PREFIX /opt/offload-tools CACHE PATH
  "Where utils/setup put SPIRV-LLVM-Translator")
option(OFFLOAD_WERROR "Treat warnings outside test/ as errors" OFF)
option(OFFLOAD_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${OFFLOAD_WERROR})
add_compile_options(-Wall -Wextra)

# The build tree has the layout of an install, so the tools work in both.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)

find_program(OFFLOAD_CCACHE ccache)
if(OFFLOAD_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${OFFLOAD_CCACHE})
endif()

list(APPEND CMAKE_PROGRAM_PATH
  ${OFFLOAD_TOOLS_PREFIX}/bin ${OFFLOAD_OPENCL_PREFIX}/bin)
include(utils/cmake/Llvm.cmake)

add_subdirectory(passes)
if(EXISTS ${PROJECT_SOURCE_DIR}/runtime/CMakeLists.txt)
  add_subdirectory(runtime)
endif()
add_subdirectory(utils)

if(OFFLOAD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
