set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
find_package(Threads REQUIRED)

set(core_sources
  core/Accelerators.cpp
  core/Access.cpp
  core/AuxBuffers.cpp
  core/Choice.cpp
  core/Coherence.cpp
  core/Device.cpp
  core/Devices.cpp
  core/Diagnostics.cpp
  core/Dispatch.cpp
  core/Execution.cpp
  core/Extent.cpp
  core/Footprint.cpp
  core/Geometry.cpp
  core/History.cpp
  core/HostCalls.cpp
  core/Journal.cpp
  core/Lane.cpp
  core/Launcher.cpp
  core/LibraryCalls.cpp
  core/Mappings.cpp
  core/Meter.cpp
  core/Mirror.cpp
  core/Pacing.cpp
  core/Pipelining.cpp
  core/Placement.cpp
  core/Records.cpp
  core/Report.cpp
  core/Settings.cpp
  core/Split.cpp
  core/Storage.cpp
  core/Trace.cpp
  core/Transaction.cpp
  core/Transfer.cpp
  core/Tuner.cpp
  core/Verify.cpp
  core/Watchdog.cpp
  core/Windows.cpp
  support/ByteMask.cpp
  support/Cpus.cpp
  support/Error.cpp
  support/Files.cpp
  support/HostMemory.cpp
  support/Lattice.cpp
  support/RangeSet.cpp
  support/Signals.cpp
  support/Text.cpp
  support/ThreadPool.cpp)
set(backend_sources
  cpu/HostDevice.cpp
  cuda/Batcher.cpp
  cuda/CudaDevice.cpp
  cuda/Discovery.cpp
  cuda/Driver.cpp
  cuda/IndirectPtx.cpp
  cuda/Modules.cpp
  cuda/StagingRing.cpp
  opencl/ClDevice.cpp
  opencl/Courier.cpp
  opencl/Discovery.cpp
  opencl/Driver.cpp
  opencl/RemoteDevice.cpp)
set(api_sources
  api/EarlyStart.cpp
  api/EntryPoints.cpp
  api/Process.cpp)

add_library(offload_settings INTERFACE)
target_include_directories(offload_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(offload_settings INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

foreach(part core backend api)
  add_library(offload_${part}_objects OBJECT ${${part}_sources})
  target_link_libraries(offload_${part}_objects PRIVATE offload_settings)
  list(APPEND objects $<TARGET_OBJECTS:offload_${part}_objects>)
endforeach()

# For tools that need the history or the tuner, but no entry point.
add_library(offload_core STATIC $<TARGET_OBJECTS:offload_core_objects>)
target_link_libraries(offload_core PUBLIC offload_settings)

add_library(offload_rt SHARED ${objects})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(offload_rt PROPERTIES SOVERSION 1 LINK_DEPENDS ${exports})
target_link_options(offload_rt PRIVATE
  LINKER:--version-script=${exports} LINKER:-z,defs)
target_link_libraries(offload_rt PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

add_library(offload_rt_static STATIC ${objects})
set_target_properties(offload_rt_static PROPERTIES OUTPUT_NAME offload_rt)
target_link_libraries(offload_rt_static INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

add_executable(offload-info tools/OffloadInfo.cpp
  $<TARGET_OBJECTS:offload_backend_objects>)
target_compile_definitions(offload-info PRIVATE
  OFFLOAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(offload-info PRIVATE offload_core)

# The tests build these again under sanitizers.
set(all_sources ${core_sources} ${backend_sources} ${api_sources})
list(TRANSFORM all_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set_target_properties(offload_rt PROPERTIES OFFLOAD_SOURCES "${all_sources}")

add_subdirectory(layer)
