cmake_minimum_required(VERSION 3.24)
project(Offload VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Runs ordinary C, C++ and Fortran loops on a GPU")

set(default_llvm 22)
if(NOT PROJECT_IS_TOP_LEVEL AND
   "${CMAKE_C_COMPILER_VERSION};${CMAKE_CXX_COMPILER_VERSION}" MATCHES "(^|;)19\\.")
  set(default_llvm 19)
endif()
set(OFFLOAD_LLVM_VERSION ${default_llvm} CACHE STRING
  "The LLVM to build for: 22 or 19")
set(OFFLOAD_OPENCL_PREFIX /opt/offload-opencl CACHE PATH
  "Where utils/setup put PoCL")
set(OFFLOAD_TOOLS_PREFIX /opt/offload-tools CACHE PATH
  "Where utils/setup put SPIRV-LLVM-Translator")
option(OFFLOAD_WERROR "Treat warnings outside test/ as errors" OFF)
option(OFFLOAD_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
if(NOT PROJECT_IS_TOP_LEVEL)
  set(is_fetched ON)
endif()
option(OFFLOAD_UNITY_BUILD
  "Compile each folder as one file: a faster first build, and slower later ones"
  ${is_fetched})

configure_file(runtime/api/offload.h include/offload.h COPYONLY)
configure_file(runtime/api/offload.f90 include/offload.f90 COPYONLY)

# Inside another project, as through FetchContent.
if(NOT PROJECT_IS_TOP_LEVEL)
  include(utils/cmake/OffloadTarget.cmake)
  add_library(offload INTERFACE)
  add_library(Offload::offload ALIAS offload)
  target_include_directories(offload INTERFACE ${PROJECT_BINARY_DIR}/include)
  offload_usable_languages(languages ${OFFLOAD_LLVM_VERSION})
  offload_add_module(offload "${languages}" ${PROJECT_BINARY_DIR}/include)
  if(NOT languages)
    return() # The header is all that such a compiler needs.
  endif()
  get_directory_property(user_dir PARENT_DIRECTORY)
  offload_use_plugin(offload "${languages}"
    ${PROJECT_BINARY_DIR}/lib/offload.so offload_rt ${user_dir})
  # Depending on a library only delays the link; on a custom target, compiling.
  add_custom_target(offload_plugin_built)
  add_dependencies(offload_plugin_built offload_plugin)
  add_dependencies(offload offload_plugin_built)
endif()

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
# gcc gives this warning falsely for std::optional, so LLVM turns it off too.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# The build tree has the layout of an install, so the tools work in both.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(OFFLOAD_CCACHE ccache)
if(OFFLOAD_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${OFFLOAD_CCACHE})
endif()

list(APPEND CMAKE_PROGRAM_PATH
  ${OFFLOAD_TOOLS_PREFIX}/bin ${OFFLOAD_OPENCL_PREFIX}/bin)
include(utils/cmake/Llvm.cmake)
include(utils/cmake/Unity.cmake)

add_subdirectory(passes)
add_subdirectory(runtime)
add_subdirectory(utils/tools)
# Added from here, so that passes/all and runtime/all leave CUDA source out.
add_subdirectory(passes/Cuda)
add_subdirectory(runtime/cudart)
if(PROJECT_IS_TOP_LEVEL)
  include(utils/cmake/Install.cmake)
endif()

if(OFFLOAD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
