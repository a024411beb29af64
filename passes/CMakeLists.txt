# libLLVM exports an isl of its own, so the plugin links a private, hidden copy.
find_library(OFFLOAD_ISL libPollyISL.a PATHS ${LLVM_LIBRARY_DIRS}
  NO_DEFAULT_PATH REQUIRED)
find_file(OFFLOAD_LIBDEVICE libdevice.10.bc
  HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /usr/lib/cuda
        /usr/lib/nvidia-cuda-toolkit
  PATH_SUFFIXES nvvm/libdevice libdevice
  DOC "CUDA's math library; without it, loops that call libm get no PTX")
find_program(OFFLOAD_SPIRV_TRANSLATOR llvm-spirv-${LLVM_VERSION_MAJOR}
  DOC "Writes SPIR-V where LLVM's own back end is too young")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/Cuda/[^/]*$")
add_library(offload_plugin MODULE ${sources})
set_target_properties(offload_plugin PROPERTIES
  PREFIX "" OUTPUT_NAME offload
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(offload_plugin PRIVATE
  ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime)
target_include_directories(offload_plugin SYSTEM PRIVATE
  ${LLVM_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS}/polly)
target_compile_options(offload_plugin PRIVATE -fno-exceptions
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
option(OFFLOAD_ASSERTIONS "Keep the plugin's assertions in any build type"
  ${OFFLOAD_WERROR})
if(OFFLOAD_ASSERTIONS)
  target_compile_options(offload_plugin PRIVATE -UNDEBUG)
endif()
target_precompile_headers(offload_plugin PRIVATE Support/Precompiled.h)
offload_unite_folders(offload_plugin)
target_link_libraries(offload_plugin PRIVATE ${OFFLOAD_ISL})
target_link_options(offload_plugin PRIVATE LINKER:--exclude-libs,ALL)

foreach(path OFFLOAD_LIBDEVICE OFFLOAD_SPIRV_TRANSLATOR)
  target_compile_definitions(offload_plugin PRIVATE
    ${path}="$<$<BOOL:${${path}}>:${${path}}>")
endforeach()
target_compile_definitions(offload_plugin PRIVATE
  OFFLOAD_VERSION="${PROJECT_VERSION}")

# The process in which the plugin runs LLVM's back ends. It lies beside the plugin.
add_executable(offload-codegen ${PROJECT_SOURCE_DIR}/utils/tools/offload-codegen.cpp)
set_target_properties(offload-codegen PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
  INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(offload-codegen SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(offload-codegen PRIVATE LLVM ${CMAKE_DL_LIBS})
add_dependencies(offload_plugin offload-codegen)
