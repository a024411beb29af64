configure_file(env.sh.in ${PROJECT_BINARY_DIR}/env.sh @ONLY)

configure_file(offload-report.in ${PROJECT_BINARY_DIR}/bin/offload-report @ONLY)
file(GLOB report_parts CONFIGURE_DEPENDS offload_report/*.py offload_report/*.css)
foreach(part IN LISTS report_parts ITEMS ${PROJECT_SOURCE_DIR}/runtime/report/Advice.def)
  cmake_path(GET part FILENAME name)
  configure_file(${part} ${PROJECT_BINARY_DIR}/share/offload/offload_report/${name} COPYONLY)
endforeach()

foreach(name offload-nvcc offload-serve)
  configure_file(${name}.in ${PROJECT_BINARY_DIR}/bin/${name} @ONLY)
  if(PROJECT_IS_TOP_LEVEL)
    install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/${name} DESTINATION bin COMPONENT offload)
  endif()
endforeach()

function(add_wrapper name driver_mode)
  configure_file(offload-cc.in ${PROJECT_BINARY_DIR}/bin/${name} @ONLY)
endfunction()
add_wrapper(offload-cc gcc)
add_wrapper(offload-c++ g++)

# flang is optional. A module file only suits the compiler that wrote it, so the
# source is there for all others.
if(OFFLOAD_FLANG)
  configure_file(offload-fortran.in ${PROJECT_BINARY_DIR}/bin/offload-fortran @ONLY)
  set(modules ${PROJECT_BINARY_DIR}/include/offload-flang)
  file(MAKE_DIRECTORY ${modules})
  add_custom_command(OUTPUT ${modules}/offload.mod
    COMMAND ${OFFLOAD_FLANG} -fsyntax-only ../offload.f90
    COMMAND ${CMAKE_COMMAND} -E touch offload.mod
    DEPENDS ${PROJECT_BINARY_DIR}/include/offload.f90
    WORKING_DIRECTORY ${modules})
  add_custom_target(offload_module ALL DEPENDS ${modules}/offload.mod)
  add_dependencies(offload_plugin offload_module)
endif()
