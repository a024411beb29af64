set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

add_subdirectory(gpusim)
add_subdirectory(runtime)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# Debian ships lit as a script in some versions and only as a source in others.
find_program(OFFLOAD_LIT NAMES lit lit.py NAMES_PER_DIR
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit)
add_test(NAME lit COMMAND ${OFFLOAD_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(lit PROPERTIES LABELS lit TIMEOUT 3600)
