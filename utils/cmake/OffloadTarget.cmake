# What it means to link Offload::offload, for find_package and FetchContent.

# Sets `result` to those of C, CXX and Fortran whose compiler can load a plugin that was
# built for `llvm_version`, and says why any other cannot.
function(offload_usable_languages result llvm_version)
  set(usable)
  foreach(language C CXX Fortran)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    set(id ${CMAKE_${language}_COMPILER_ID})
    set(version ${CMAKE_${language}_COMPILER_VERSION})
    set(wanted clang)
    if(language STREQUAL "Fortran")
      set(wanted flang)
    endif()
    if(NOT id MATCHES "^(Clang|LLVMFlang)$")
      message(STATUS "Offload: the ${language} compiler is ${id}, so its "
        "regions stay serial; ${wanted} ${llvm_version} offloads them")
    elseif(version MATCHES "^${llvm_version}\\.")
      list(APPEND usable ${language})
    else()
      message(WARNING
        "Offload's plugin was built for ${wanted} ${llvm_version}, but the "
        "${language} compiler is ${wanted} ${version}. A plugin only loads into "
        "the version that it was built for, so regions stay serial. Set "
        "CMAKE_${language}_COMPILER to ${wanted} ${llvm_version}, or build Offload "
        "with another OFFLOAD_LLVM_VERSION.")
    endif()
  endforeach()
  set(${result} ${usable} PARENT_SCOPE)
endfunction()

# Gives users of `target` the Fortran module. flang finds it built; for any other
# compiler it is built here, and does nothing.
function(offload_add_module target languages include_dir)
  if("Fortran" IN_LIST languages)
    target_include_directories(${target} INTERFACE
      "$<$<COMPILE_LANGUAGE:Fortran>:${include_dir}/offload-flang>")
  elseif(CMAKE_Fortran_COMPILER_LOADED)
    if(NOT TARGET offload_idle_module)
      set(modules ${CMAKE_CURRENT_BINARY_DIR}/offload-modules)
      add_library(offload_idle_module STATIC ${include_dir}/offload.f90)
      set_target_properties(offload_idle_module PROPERTIES
        Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
      target_include_directories(offload_idle_module INTERFACE ${modules})
    endif()
    target_link_libraries(${target} INTERFACE offload_idle_module)
  endif()
endfunction()

# Under LTO, regions that call other files are offloaded by the linker, and only
# lld can load the plugin. Other targets keep their linker.
function(offload_link_with_plugin target languages plugin)
  set(config "$<UPPER_CASE:$<CONFIG>>")
  string(CONCAT is_lto "$<OR:"
    "$<BOOL:$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION>>,"
    "$<BOOL:$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION_${config}>>,"
    "$<BOOL:$<FILTER:$<TARGET_PROPERTY:COMPILE_OPTIONS>,INCLUDE,-flto>>,"
    "$<BOOL:$<FILTER:$<TARGET_PROPERTY:COMPILE_FLAGS>,INCLUDE,-flto>>>")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  foreach(language IN LISTS languages)
    set(flags "${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${type}}")
    if(flags MATCHES "-flto")
      set(is_lto 1)
    endif()
  endforeach()
  list(JOIN languages "," linkers)
  foreach(flag -fuse-ld=lld "LINKER:--load-pass-plugin=${plugin}")
    target_link_options(${target} INTERFACE
      "$<$<AND:$<LINK_LANGUAGE:${linkers}>,${is_lto}>:${flag}>")
  endforeach()
endfunction()

# Makes users of `target` compile `languages` with the plugin. `user_dir` is the
# folder whose CMakeLists.txt asked for Offload.
function(offload_use_plugin target languages plugin runtime user_dir)
  if(NOT languages)
    return()
  endif()
  # Naming a format for remarks makes clang keep line numbers. Unlike -Rpass, it
  # does not override the user's own choice of remarks.
  set(clang_flags -fplugin=${plugin} -fpass-plugin=${plugin}
    -Xclang=-opt-record-format -Xclang=yaml)
  # flang has no such option, but keeps a remark's pattern for each kind.
  set(flang_flags "SHELL:-Xflang -load -Xflang '${plugin}'"
    -fpass-plugin=${plugin} -Rpass-analysis=offload-lines)

  list(GET languages 0 first)
  file(REAL_PATH ${CMAKE_${first}_COMPILER} compiler)
  cmake_path(REPLACE_FILENAME compiler ld.lld OUTPUT_VARIABLE lld)
  if(EXISTS "${lld}")
    list(APPEND clang_flags -Xclang=-mllvm -Xclang=-offload-link-time)
    list(APPEND flang_flags "SHELL:-Xflang -mllvm -Xflang -offload-link-time")
    # The project may add -flto to its flags after this.
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${user_dir}]]
      CALL offload_link_with_plugin ${target} [[${languages}]] [[${plugin}]])")
  endif()

  foreach(language IN LISTS languages)
    set(flags ${clang_flags})
    if(language STREQUAL "Fortran")
      set(flags ${flang_flags})
    endif()
    target_compile_options(${target} INTERFACE
      "$<$<COMPILE_LANGUAGE:${language}>:${flags}>")
  endforeach()
  target_link_libraries(${target} INTERFACE ${runtime})
endfunction()
