configure_file(../runtime/api/offload.h ${PROJECT_BINARY_DIR}/include/offload.h
  COPYONLY)
configure_file(tools/env.sh.in ${PROJECT_BINARY_DIR}/env.sh @ONLY)

function(add_wrapper name driver_mode)
  configure_file(tools/offload-cc.in ${PROJECT_BINARY_DIR}/bin/${name} @ONLY)
endfunction()
add_wrapper(offload-cc gcc)
add_wrapper(offload-c++ g++)
