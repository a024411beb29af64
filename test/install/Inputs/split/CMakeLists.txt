# A project whose region calls a static library.
cmake_minimum_required(VERSION 3.24)
project(Split C)
find_package(Offload 0.1 REQUIRED)

set(app ${CMAKE_CURRENT_SOURCE_DIR}/../../../execution/applications)
add_library(vectors STATIC ${app}/Inputs/other_file/vectors.c)
target_link_libraries(vectors PRIVATE Offload::offload)
add_executable(app ${app}/other_file.c)
target_include_directories(app PRIVATE ../../../support)
target_link_libraries(app PRIVATE vectors Offload::offload)
string(APPEND CMAKE_C_FLAGS " ${LATE_FLAGS}")
