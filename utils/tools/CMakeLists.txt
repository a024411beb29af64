configure_file(env.sh.in ${PROJECT_BINARY_DIR}/env.sh @ONLY)

configure_file(offload-report.in ${PROJECT_BINARY_DIR}/bin/offload-report @ONLY)

function(add_wrapper name driver_mode)
  configure_file(offload-cc.in ${PROJECT_BINARY_DIR}/bin/${name} @ONLY)
endfunction()
add_wrapper(offload-cc gcc)
add_wrapper(offload-c++ g++)
