# What it means to link Offload::offload, for find_package and FetchContent.

# Sets `result` to those of C and CXX whose compiler can load a plugin that was
# built for `llvm_version`, and says why any other cannot.
function(offload_usable_languages result llvm_version)
  set(usable)
  foreach(language C CXX)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    set(id ${CMAKE_${language}_COMPILER_ID})
    set(version ${CMAKE_${language}_COMPILER_VERSION})
    if(NOT id STREQUAL "Clang")
      message(STATUS "Offload: the ${language} compiler is ${id}, so its "
        "regions stay serial; clang ${llvm_version} offloads them")
    elseif(version MATCHES "^${llvm_version}\\.")
      list(APPEND usable ${language})
    else()
      message(WARNING
        "Offload's plugin was built for clang ${llvm_version}, but the "
        "${language} compiler is clang ${version}. A plugin only loads into "
        "the version that it was built for, so regions stay serial. Set "
        "CMAKE_${language}_COMPILER to clang ${llvm_version}, or build Offload "
        "with another OFFLOAD_LLVM_VERSION.")
    endif()
  endforeach()
  set(${result} ${usable} PARENT_SCOPE)
endfunction()

# Makes users of `target` compile `languages` with the plugin.
function(offload_use_plugin target languages plugin runtime)
  # Naming a format for remarks makes clang keep line numbers. Unlike -Rpass, it
  # does not override the user's own choice of remarks.
  set(flags -fplugin=${plugin} -fpass-plugin=${plugin}
    -Xclang=-opt-record-format -Xclang=yaml)
  foreach(language IN LISTS languages)
    target_compile_options(${target} INTERFACE
      "$<$<COMPILE_LANGUAGE:${language}>:${flags}>")
  endforeach()
  if(languages)
    target_link_libraries(${target} INTERFACE ${runtime})
  endif()
endfunction()
