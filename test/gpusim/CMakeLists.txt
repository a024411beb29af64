# The simulator; see docs/simulator.md. It includes and links nothing of Offload.
option(GPUSIM_NATIVE "Use all the vector instructions of this machine" ON)
set(toolkit ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda)
find_program(GPUSIM_PTXAS ptxas PATHS ${toolkit} PATH_SUFFIXES bin)
find_program(GPUSIM_NVCC nvcc PATHS ${toolkit} PATH_SUFFIXES bin)
find_path(GPUSIM_HEADERS cuda_runtime_api.h PATHS ${toolkit} PATH_SUFFIXES include)
find_package(Threads REQUIRED)

add_library(gpusim SHARED
  driver/Control.cpp driver/Copies.cpp driver/Driver.cpp driver/Modules.cpp driver/Ptxas.cpp
  driver/Streams.cpp
  exec/AccessOps.cpp exec/CollectiveOps.cpp exec/ConvertOps.cpp exec/Decoder.cpp
  exec/FloatOps.cpp exec/Flow.cpp exec/IntegerOps.cpp exec/Launch.cpp
  exec/Lowering.cpp exec/MatrixOps.cpp exec/Memory.cpp exec/MoveOps.cpp
  exec/SystemCalls.cpp
  model/Estimate.cpp model/Probe.cpp model/Profile.cpp
  ptx/Parser.cpp
  support/Settings.cpp support/Status.cpp)
target_include_directories(gpusim PRIVATE . INTERFACE ..)
# Fusing a product and a sum would change what a kernel computes.
target_compile_options(gpusim PRIVATE
  -O2 -fexceptions -frtti -ffp-contract=off -fno-math-errno
  -fno-trapping-math -fopenmp-simd $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>
  $<$<BOOL:${GPUSIM_NATIVE}>:-march=native>)
set_source_files_properties(support/Settings.cpp PROPERTIES COMPILE_DEFINITIONS
  GPUSIM_DEFAULT_PTXAS="$<IF:$<BOOL:${GPUSIM_PTXAS}>,${GPUSIM_PTXAS},none>")
target_link_libraries(gpusim PRIVATE Threads::Threads)
target_link_options(gpusim PRIVATE LINKER:-z,nodelete LINKER:-z,defs)
set_target_properties(gpusim PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

if(GPUSIM_NVCC AND GPUSIM_HEADERS)
  add_library(gpusim_cudart SHARED cudart/Runtime.cpp)
  target_include_directories(gpusim_cudart SYSTEM PRIVATE ${GPUSIM_HEADERS})
  target_link_libraries(gpusim_cudart PRIVATE gpusim Threads::Threads)
  target_link_options(gpusim_cudart PRIVATE LINKER:-z,defs)
  configure_file(cudart/gpusim-nvcc.in
    ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gpusim-nvcc @ONLY)
  add_subdirectory(test)
endif()
