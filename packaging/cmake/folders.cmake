# What the folders' CMakeLists.txt are made of.

# Headers are included as "folder/file.hpp", yet the source root is on no include path: each library exports a
# view, a directory that holds a link to its own folder alone. Including a folder that a target does not link fails.
function(fedsched_view name)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include/${name}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/include/${name}/${name}" SYMBOLIC)
endfunction()

# fedsched_separate_sources(TARGET SUBFOLDER names...) compiles each SUBFOLDER/NAME.cpp on its own. It suits files that
# are written by copying one another, such as policies. SUBFOLDER may be `.`.
function(fedsched_separate_sources target subfolder)
  foreach(name IN LISTS ARGN)
    target_sources(${target} PRIVATE "${subfolder}/${name}.cpp")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# fedsched_sources(TARGET SUBFOLDER names...) compiles them as one unit (a unity build), since most of a file's compile
# time goes to library headers. With FEDSCHED_LARGE_UNITS all such files of TARGET are one unit, so names in their
# unnamed namespaces must differ throughout TARGET.
function(fedsched_sources target subfolder)
  fedsched_separate_sources(${target} ${subfolder} ${ARGN})
  string(MAKE_C_IDENTIFIER "${subfolder}" group)
  # The agents are always so, since a replay gains much from inlining across their subfolders.
  if(FEDSCHED_LARGE_UNITS OR target MATCHES "^fedsched_(local|global)$")
    set(group all)
  endif()
  foreach(name IN LISTS ARGN)
    set_source_files_properties("${subfolder}/${name}.cpp" PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# fedsched_library(NAME) makes the library fedsched::NAME, to which `fedsched_sources` adds files. A folder has
# several if some of its files have dependencies that the others must not have.
function(fedsched_library name)
  add_library(fedsched_${name} STATIC)
  add_library(fedsched::${name} ALIAS fedsched_${name})
  target_link_libraries(fedsched_${name} PRIVATE fmt::fmt)
  if(NOT name STREQUAL "common")
    target_precompile_headers(fedsched_${name} REUSE_FROM fedsched_common)
  endif()
endfunction()

# fedsched_folder(NAME) makes the current folder's first library, which exports the folder's headers.
function(fedsched_folder name)
  fedsched_view(${name})
  fedsched_library(${name})
  target_include_directories(fedsched_${name} PUBLIC "${PROJECT_BINARY_DIR}/include/${name}")
endfunction()

# fedsched_generated(TARGET FILE) compiles a source that the build has written to the current binary folder.
function(fedsched_generated target file)
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${file}")
  set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/${file}" PROPERTIES UNITY_GROUP generated)
endfunction()

# fedsched_parts(TARGET KIND CLASS HEADER SUBFOLDER names...) compiles each SUBFOLDER/NAME.cpp, which defines
# `Registered<CLASS> NAME_KIND()`, and writes the `KIND_registry()` that lists them in this order, and
# the `add_part` that appends to it.
function(fedsched_parts target kind class header subfolder)
  fedsched_separate_sources(${target} ${subfolder} ${ARGN})
  set(declarations "")
  set(calls "")
  foreach(name IN LISTS ARGN)
    string(APPEND declarations "Registered<${class}> ${name}_${kind}();\n")
    string(APPEND calls "${name}_${kind}(), ")
  endforeach()
  file(CONFIGURE OUTPUT "${kind}_registry.cpp" @ONLY CONTENT [[
#include "@header@"
namespace fedsched {
@declarations@
static Registry<@class@>& @kind@_parts() {
  static Registry<@class@> registry = {@calls@};
  return registry;
}
const Registry<@class@>& @kind@_registry() { return @kind@_parts(); }
void add_part(Registered<@class@> part) { @kind@_parts().push_back(std::move(part)); }
}
]])
  fedsched_generated(${target} ${kind}_registry.cpp)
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
  fedsched_generated(${target} ${function}.cpp)
endfunction()
