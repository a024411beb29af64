set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
find_package(Threads REQUIRED)

# The folders, in the groups that the libraries and tools below link.
set(core_folders policy launch tuning memory report device support)
set(backend_folders backends)
set(api_folders api)
foreach(part core backend api)
  list(TRANSFORM ${part}_folders APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE ${part}_sources CONFIGURE_DEPENDS ${patterns})
endforeach()

add_library(offload_settings INTERFACE)
target_include_directories(offload_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(offload_settings INTERFACE
  OFFLOAD_OPENCL_PREFIX="${OFFLOAD_OPENCL_PREFIX}")
target_link_libraries(offload_settings INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

foreach(part core backend api)
  add_library(offload_${part}_objects OBJECT ${${part}_sources})
  target_link_libraries(offload_${part}_objects PRIVATE offload_settings)
  offload_unite_folders(offload_${part}_objects)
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
set_target_properties(offload_rt PROPERTIES OFFLOAD_SOURCES "${all_sources}")

add_subdirectory(layer)
