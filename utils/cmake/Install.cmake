# The install and the Debian package. Each file finds the others relative to
# itself, so the prefix can be moved; for that, libraries are always in lib/.

include(CMakePackageConfigHelpers)
set(package_dir lib/cmake/Offload)
set(generated ${PROJECT_BINARY_DIR}/package)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME offload)
install(TARGETS offload_plugin offload-codegen offload_layer offload_rt_static
  DESTINATION lib)
install(TARGETS offload_rt EXPORT OffloadRuntime DESTINATION lib)
install(TARGETS offload-info DESTINATION bin)
install(PROGRAMS
  ${PROJECT_BINARY_DIR}/bin/offload-cc
  ${PROJECT_BINARY_DIR}/bin/offload-c++
  ${PROJECT_BINARY_DIR}/bin/offload-report
  DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/offload DESTINATION share)
install(FILES runtime/api/offload.h runtime/api/offload.f90 DESTINATION include)
if(OFFLOAD_FLANG)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/offload-fortran DESTINATION bin)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/include/offload-flang DESTINATION include)
endif()
install(FILES README.md LICENSE DESTINATION share/doc/offload)
install(DIRECTORY docs DESTINATION share/doc/offload)

configure_package_config_file(utils/cmake/OffloadConfig.cmake.in
  ${generated}/OffloadConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(${generated}/OffloadConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(EXPORT OffloadRuntime NAMESPACE Offload:: DESTINATION ${package_dir})
install(FILES
  ${generated}/OffloadConfig.cmake
  ${generated}/OffloadConfigVersion.cmake
  utils/cmake/OffloadTarget.cmake
  DESTINATION ${package_dir})

# Under -flto the linker loads the plugin, which only lld can. -B finds the one of
# this LLVM, for gcc too.
if(OFFLOAD_LLD)
  set(lto_clang_flags " -Xclang=-mllvm -Xclang=-offload-link-time")
  set(lto_link_flags
    " -B${LLVM_TOOLS_BINARY_DIR} -fuse-ld=lld -Wl,--load-pass-plugin=\${plugin}")
endif()
set(packages offload)
if(OFFLOAD_FLANG)
  list(APPEND packages offload-fortran)
endif()
foreach(package IN LISTS packages)
  configure_file(utils/cmake/${package}.pc.in ${generated}/${package}.pc @ONLY)
  install(FILES ${generated}/${package}.pc DESTINATION lib/pkgconfig)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME offload)
set(CPACK_PACKAGE_CONTACT "The Offload maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "A clang plugin and a runtime that run the loops between enter_gpu() and\n\
exit_gpu() through CUDA, through OpenCL or on host threads.")
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${LLVM_VERSION_MAJOR}, python3, python3-yaml")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-${LLVM_VERSION_MAJOR}, ocl-icd-libopencl1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS lld-${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
