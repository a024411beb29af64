# An outside project. With OFFLOAD_URL it fetches Offload; otherwise it finds it.
cmake_minimum_required(VERSION 3.24)
project(App C CXX)

if(OFFLOAD_URL)
  include(FetchContent)
  FetchContent_Declare(Offload GIT_REPOSITORY ${OFFLOAD_URL} GIT_TAG ${OFFLOAD_TAG})
  FetchContent_MakeAvailable(Offload)
else()
  find_package(Offload 0.1 REQUIRED)
endif()

add_executable(app main.cpp squares.c)
target_link_libraries(app PRIVATE Offload::offload)
