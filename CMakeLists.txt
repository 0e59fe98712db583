cmake_minimum_required(VERSION 3.25)
file(STRINGS common/base/version.hpp version_line REGEX kVersion)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
# libtorch's package needs C as well.
project(fedsched VERSION ${version} LANGUAGES C CXX)

option(FEDSCHED_TRAINING "Build the trainer, which needs libtorch" ON)
option(FEDSCHED_TESTS "Build the tests" ON)
option(FEDSCHED_FUZZ "Build the fuzzer, which needs clang" OFF)
option(CMAKE_UNITY_BUILD "Compile each subfolder as one unit, which is several times quicker" ON)
option(FEDSCHED_LARGE_UNITS "Compile each library as one unit: quicker from scratch, slower after an edit" OFF)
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
if(CMAKE_UNITY_BUILD)
  # GCC takes every source of a unit for a header, and would warn of its unnamed namespace.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()
if(FEDSCHED_LARGE_UNITS)
  # One subfolder's local names may shadow another's file-scope ones, which they never see otherwise.
  add_compile_options(-Wno-shadow)
endif()
if(FEDSCHED_WERROR)
  add_compile_options(-Werror)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime "${CCACHE}")
endif()

# A prefix that is given for libtorch may bring a newer fmt than the one that spdlog was built with.
find_path(fmt_ROOT include/spdlog/spdlog.h DOC "Where to look for fmt first: beside spdlog")
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(packaging/cmake/folders.cmake)

# The interface for policies from outside.
add_library(fedsched_plugin INTERFACE)
add_library(fedsched::plugin ALIAS fedsched_plugin)
target_compile_features(fedsched_plugin INTERFACE cxx_std_17)
target_include_directories(fedsched_plugin INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/packaging/include>")

add_subdirectory(common)
add_subdirectory(transport)
add_subdirectory(global)
add_subdirectory(local)
add_subdirectory(traces)
add_subdirectory(policy)
add_subdirectory(experiments)
if(FEDSCHED_TRAINING)
  find_package(Torch REQUIRED)
  # conda-forge's libtorch needs the C++ library beside it, which is newer than the compiler's.
  if(EXISTS "${TORCH_INSTALL_PREFIX}/lib/libstdc++.so.6")
    target_link_libraries(torch INTERFACE "${TORCH_INSTALL_PREFIX}/lib/libstdc++.so.6")
  endif()
  add_subdirectory(learning)
endif()
add_subdirectory(cli)
include(packaging/cmake/install.cmake)
if(FEDSCHED_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
