# The unit tests, in unit/. The other folders have lit tests. Both mirror runtime/.
find_package(GTest)
if(NOT GTest_FOUND)
  message(WARNING "Without GoogleTest, the runtime's unit tests are not built")
  return()
endif()

add_library(fake_drivers SHARED unit/FakeDrivers.cpp unit/FakeOpenCl.cpp)
set_target_properties(fake_drivers PROPERTIES UNITY_BUILD ON)
target_link_libraries(fake_drivers PRIVATE offload_settings PUBLIC gpusim)

# This needs no CUDA toolkit.
set(ptx ${CMAKE_CURRENT_BINARY_DIR}/LoopKernels.ptx)
add_custom_command(OUTPUT ${ptx} DEPENDS unit/LoopKernels.cu unit/LoopKernels.h
  COMMAND ${OFFLOAD_CLANG} -x cuda --cuda-device-only -nocudainc -nocudalib
          --cuda-path=/none --cuda-gpu-arch=sm_70 --cuda-feature=+ptx63
          -std=c++17 -O2 -S -I${PROJECT_SOURCE_DIR}/runtime -o ${ptx}
          ${CMAKE_CURRENT_SOURCE_DIR}/unit/LoopKernels.cu)
add_custom_target(loop_kernels DEPENDS ${ptx})

# Compiling this is the test.
add_library(driver_constants OBJECT unit/backends/DriverConstants.cpp)
target_link_libraries(driver_constants PRIVATE offload_settings)
find_path(OFFLOAD_CUDA_HEADERS cuda.h HINTS ENV CUDA_HOME /usr/local/cuda
  PATH_SUFFIXES include)
if(OFFLOAD_CUDA_HEADERS)
  target_include_directories(driver_constants SYSTEM PRIVATE ${OFFLOAD_CUDA_HEADERS})
endif()

set(tests
  unit/memory/CoherenceTest.cpp
  unit/backends/FaultTest.cpp
  unit/launch/VariantsTest.cpp
  unit/policy/LearningTest.cpp
  unit/Loops.cpp
  unit/api/UpgradeTest.cpp
  unit/api/ProcessTest.cpp
  unit/backends/QueueTest.cpp
  unit/Sandbox.cpp
  unit/support/SupportTest.cpp
  unit/launch/UnitTest.cpp)

# Parsing headers is most of the cost, so each variant is built as one file.
function(add_runtime_tests name)
  add_executable(${name} ${tests})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name} PRIVATE -O0 ${ARGN})
  target_link_options(${name} PRIVATE ${ARGN})
  target_compile_definitions(${name} PRIVATE
    FAKE_DRIVERS="$<TARGET_FILE:fake_drivers>"
    SIMULATOR="$<TARGET_FILE:gpusim>" LOOP_KERNELS_PTX="${ptx}")
  target_include_directories(${name} PRIVATE unit)
  add_dependencies(${name} loop_kernels)
  target_link_libraries(${name} PRIVATE offload_settings fake_drivers GTest::gtest)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES LABELS runtime TIMEOUT 900)
endfunction()

add_runtime_tests(runtime_tests)
target_link_libraries(runtime_tests PRIVATE offload_rt_static)
set(vendors ${OFFLOAD_OPENCL_PREFIX}/etc/OpenCL/vendors)
if(EXISTS ${vendors})
  set_property(TEST runtime_tests PROPERTY ENVIRONMENT OCL_ICD_VENDORS=${vendors})
endif()

include(CheckCXXSourceRuns)
get_target_property(runtime_sources offload_rt OFFLOAD_SOURCES)
function(add_sanitized_tests suffix)
  set(CMAKE_REQUIRED_LINK_OPTIONS ${ARGN})
  check_cxx_source_runs("int main() {}" OFFLOAD_HAS_${suffix})
  if(NOT OFFLOAD_HAS_${suffix})
    return()
  endif()
  add_library(runtime_${suffix} OBJECT ${runtime_sources})
  set_target_properties(runtime_${suffix} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(runtime_${suffix} PRIVATE -O0 -g1 ${ARGN})
  target_link_libraries(runtime_${suffix} PRIVATE offload_settings)
  add_runtime_tests(runtime_tests_${suffix} -g1 ${ARGN})
  target_link_libraries(runtime_tests_${suffix} PRIVATE runtime_${suffix})
endfunction()

option(OFFLOAD_SANITIZED_TESTS "Also test the runtime under sanitizers" ON)
if(OFFLOAD_SANITIZED_TESTS)
  add_sanitized_tests(asan -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_sanitized_tests(tsan -fsanitize=thread)
endif()
