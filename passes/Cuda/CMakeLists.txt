# What offload-nvcc adds to clang. The plugin for loops needs neither.

# A plugin for the host's side of a .cu file.
add_library(offload_cuda_plugin MODULE Registration.cpp)
set_target_properties(offload_cuda_plugin PROPERTIES PREFIX "" OUTPUT_NAME offload-cuda)

# A program for the device's side. It takes the back ends from the plugin for
# loops. Parsing LLVM's headers is most of its cost, so it is built as one file.
add_library(offload_passes STATIC $<TARGET_OBJECTS:offload_plugin>)
set_target_properties(offload_passes PROPERTIES LINKER_LANGUAGE CXX
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(offload-cuda-codegen AddressSpaces.cpp Bundle.cpp DeviceCode.cpp
  Legalize.cpp Main.cpp Native.cpp Portable.cpp Scheduling.cpp)
set_target_properties(offload-cuda-codegen PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
  INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(offload-cuda-codegen PRIVATE offload_passes ${OFFLOAD_ISL} LLVM)
target_link_options(offload-cuda-codegen PRIVATE
  LINKER:--exclude-libs,ALL LINKER:--gc-sections)

foreach(target offload_cuda_plugin offload-cuda-codegen)
  foreach(property INCLUDE_DIRECTORIES COMPILE_OPTIONS)
    get_target_property(value offload_plugin ${property})
    set_target_properties(${target} PROPERTIES ${property} "${value}")
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE
    ${LLVM_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS}/polly)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_definitions(${target} PRIVATE OFFLOAD_VERSION="${PROJECT_VERSION}")
  if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS ${target} DESTINATION lib COMPONENT offload OPTIONAL)
  endif()
endforeach()
