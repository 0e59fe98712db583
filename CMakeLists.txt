cmake_minimum_required(VERSION 3.25)
file(STRINGS common/version.hpp version_line REGEX kVersion)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
# libtorch's package needs C as well.
project(fedsched VERSION ${version} LANGUAGES C CXX)

option(FEDSCHED_TRAINING "Build the trainer, which needs libtorch" ON)
option(FEDSCHED_TESTS "Build the tests" ON)
option(FEDSCHED_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Fused multiply-adds round differently, and a seed must give one schedule on every processor.
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -ffp-contract=off)
if(FEDSCHED_WERROR)
  add_compile_options(-Werror)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime "${CCACHE}")
endif()

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
include(packaging/cmake/folders.cmake)

add_subdirectory(common)
add_subdirectory(global)
add_subdirectory(local)
add_subdirectory(transport)
add_subdirectory(traces)
add_subdirectory(experiments)
if(FEDSCHED_TRAINING)
  find_package(Torch REQUIRED)
  add_subdirectory(learning)
endif()
add_subdirectory(cli)
