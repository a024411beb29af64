cmake_minimum_required(VERSION 3.24)
project(Plate Fortran)
find_package(Offload 0.1 REQUIRED)

add_executable(plate ../../../execution/fortran/plate.f90)
target_link_libraries(plate PRIVATE Offload::offload)
