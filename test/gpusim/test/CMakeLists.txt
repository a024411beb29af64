add_custom_command(OUTPUT Kernels.ptx DEPENDS Kernels.cu
  COMMAND ${GPUSIM_NVCC} -arch=sm_90 -ptx ${CMAKE_CURRENT_SOURCE_DIR}/Kernels.cu)
add_executable(gpusim_self_test SelfTest.cpp Kernels.ptx)
target_include_directories(gpusim_self_test SYSTEM PRIVATE ${GPUSIM_HEADERS})
target_link_libraries(gpusim_self_test PRIVATE gpusim)

add_custom_command(OUTPUT source-test DEPENDS Source.cu
  COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gpusim-nvcc
          ${CMAKE_CURRENT_SOURCE_DIR}/Source.cu -o source-test)
add_custom_target(gpusim_source_test ALL DEPENDS source-test)
add_dependencies(gpusim_source_test gpusim_cudart)

add_test(NAME gpusim_driver COMMAND gpusim_self_test Kernels.ptx)
add_test(NAME gpusim_source COMMAND ${CMAKE_CURRENT_BINARY_DIR}/source-test)
set_tests_properties(gpusim_source PROPERTIES
  PASS_REGULAR_EXPRESSION "^thread 3 has 7.50, ok\nsum 1250\n$")
