# What the folders' CMakeLists.txt are made of.

# Headers are included as "folder/file.hpp", yet the source root is on no include path: each library exports a
# view, a directory that holds a link to its own folder alone. Including a folder that a target does not link fails.
function(fedsched_view name)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include/${name}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/include/${name}/${name}" SYMBOLIC)
endfunction()

# fedsched_folder(NAME sources...) makes the library fedsched::NAME of the current folder.
function(fedsched_folder name)
  fedsched_view(${name})
  add_library(fedsched_${name} STATIC ${ARGN})
  add_library(fedsched::${name} ALIAS fedsched_${name})
  target_include_directories(fedsched_${name} PUBLIC "${PROJECT_BINARY_DIR}/include/${name}")
  target_link_libraries(fedsched_${name} PRIVATE fmt::fmt)
  if(NOT name STREQUAL "common")
    target_precompile_headers(fedsched_${name} REUSE_FROM fedsched_common)
  endif()
endfunction()

# fedsched_extra(NAME sources...) makes a second library of the current folder, with dependencies that the first must not have.
function(fedsched_extra name)
  add_library(fedsched_${name} STATIC ${ARGN})
  add_library(fedsched::${name} ALIAS fedsched_${name})
  target_link_libraries(fedsched_${name} PRIVATE fmt::fmt)
  target_precompile_headers(fedsched_${name} REUSE_FROM fedsched_common)
endfunction()

# fedsched_parts(TARGET KIND CLASS HEADER FOLDER files...) compiles each FOLDER/FILE.cpp, which defines
# `Registered<CLASS> FILE_KIND()`, and writes the `KIND_registry()` that lists them in this order, and
# the `add_part` that appends to it.
function(fedsched_parts target kind class header folder)
  set(declarations "")
  set(calls "")
  foreach(file IN LISTS ARGN)
    target_sources(${target} PRIVATE "${folder}/${file}.cpp")
    string(APPEND declarations "Registered<${class}> ${file}_${kind}();\n")
    string(APPEND calls "${file}_${kind}(), ")
  endforeach()
  file(CONFIGURE OUTPUT "${kind}_registry.cpp" @ONLY CONTENT [[
#include "@header@"
namespace fedsched {
@declarations@
static Registry<@class@>& parts() {
  static Registry<@class@> registry = {@calls@};
  return registry;
}
const Registry<@class@>& @kind@_registry() { return parts(); }
void add_part(Registered<@class@> part) { parts().push_back(std::move(part)); }
}
]])
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${kind}_registry.cpp")
endfunction()

# fedsched_embed(TARGET FUNCTION files...) defines `std::string_view FUNCTION()` as the files' text, joined.
function(fedsched_embed target function)
  set(text "")
  foreach(file IN LISTS ARGN)
    file(READ "${file}" piece)
    string(APPEND text "${piece}\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(CONFIGURE OUTPUT "${function}.cpp" @ONLY CONTENT [[
#include <string_view>
namespace fedsched {
std::string_view @function@() { return R"fedsched_embed(@text@)fedsched_embed"; }
}
]])
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
endfunction()
