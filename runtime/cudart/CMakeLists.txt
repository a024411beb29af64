# liboffload_cudart is the whole runtime plus CUDA's API, so that a program's
# kernels and regions share their devices and their report.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(offload_cudart SHARED ${sources}
  $<TARGET_OBJECTS:offload_core_objects> $<TARGET_OBJECTS:offload_backend_objects>
  $<TARGET_OBJECTS:offload_api_objects>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(offload_cudart PROPERTIES SOVERSION 1 LINK_DEPENDS ${exports}
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_options(offload_cudart PRIVATE
  LINKER:--version-script=${exports} LINKER:-z,defs)
find_package(Threads REQUIRED)
target_link_libraries(offload_cudart PRIVATE offload_settings)

set(headers ${PROJECT_BINARY_DIR}/include/offload-cuda)
file(GLOB written RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include CONFIGURE_DEPENDS include/*.h)
foreach(header IN LISTS written)
  configure_file(include/${header} ${headers}/${header} COPYONLY)
endforeach()
# Other names under which programs look for parts of those.
foreach(name builtin_types cuda cuda_profiler_api device_atomic_functions
    device_functions device_launch_parameters device_types driver_functions
    host_defines math_functions sm_20_atomic_functions vector_functions)
  file(CONFIGURE OUTPUT ${headers}/${name}.h CONTENT "#include \"cuda_runtime.h\"\n")
endforeach()
foreach(name reduce scan)
  file(CONFIGURE OUTPUT ${headers}/cooperative_groups/${name}.h
    CONTENT "#include \"../cooperative_groups.h\"\n")
endforeach()

# The device library. It is not optimised, since SPIR-V cannot take all that the
# optimiser makes.
set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/offload-cuda.bc)
set(parts Intrinsics Math Threads)
foreach(part IN LISTS parts)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/device/${part}.cu)
  add_custom_command(OUTPUT ${part}.bc
    DEPENDS ${source} device/Library.h ../abi/CudaBundle.h
    COMMAND ${OFFLOAD_CLANG} -x cuda --cuda-device-only -nocudainc -nocudalib
            --cuda-path=/none --cuda-gpu-arch=sm_70 --cuda-feature=+ptx63
            -std=c++17 -O1 -Xclang -disable-llvm-passes -ffp-contract=off
            -fno-strict-aliasing -Wall -I${PROJECT_SOURCE_DIR}/runtime
            -emit-llvm -c ${source} -o ${part}.bc)
endforeach()
list(TRANSFORM parts APPEND .bc)
add_custom_command(OUTPUT ${library} DEPENDS ${parts}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${parts} -o ${library})

# A folder in the shape of a CUDA toolkit, for Makefiles that are given one.
set(toolkit ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/offload-cuda)
file(MAKE_DIRECTORY ${toolkit}/bin)
file(WRITE ${toolkit}/lib64/libcuda.so "/* Programs name the driver, but call none of it. */\n")
file(CREATE_LINK ../../../bin/offload-nvcc ${toolkit}/bin/nvcc SYMBOLIC)
file(CREATE_LINK ../../include/offload-cuda ${toolkit}/include SYMBOLIC)
file(CREATE_LINK lib64 ${toolkit}/lib SYMBOLIC)
foreach(name cudart cudart_static)
  file(CREATE_LINK ../../liboffload_cudart.so ${toolkit}/lib64/lib${name}.so SYMBOLIC)
endforeach()

# All that offload-nvcc needs.
add_custom_target(offload_cuda ALL DEPENDS ${library})
add_dependencies(offload_cuda offload_plugin offload_rt offload_cudart
  offload_cuda_plugin offload-cuda-codegen)

if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS offload_cudart DESTINATION lib COMPONENT offload OPTIONAL)
  install(FILES ${library} DESTINATION lib COMPONENT offload OPTIONAL)
  install(DIRECTORY ${toolkit} DESTINATION lib COMPONENT offload)
  install(DIRECTORY ${headers} DESTINATION include COMPONENT offload)
endif()
