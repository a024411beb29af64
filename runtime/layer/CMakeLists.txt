find_path(OFFLOAD_OPENCL_HEADERS CL/cl_layer.h REQUIRED)

add_library(offload_layer MODULE
  Inspect.cpp
  Launch.cpp
  Layer.cpp
  SourceScan.cpp
  SpirvScan.cpp)
target_include_directories(offload_layer SYSTEM PRIVATE ${OFFLOAD_OPENCL_HEADERS})
target_compile_definitions(offload_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(offload_layer PRIVATE offload_core)
# The driver's threads may call back after the loader has closed the layer.
target_link_options(offload_layer PRIVATE
  LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
set_target_properties(offload_layer PROPERTIES CXX_VISIBILITY_PRESET hidden)
