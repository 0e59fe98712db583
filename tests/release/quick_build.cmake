# `./dev test-release` injects this into the release's own build, to compile each of its libraries as one unit. That
# takes a third of the time.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# These sources have names in their unnamed namespaces that others of their library have too.
function(fedsched_compile_apart)
  set_source_files_properties(
    traces/alibaba_gpu.cpp traces/alibaba_machines.cpp traces/drs_case.cpp traces/file_stream.cpp traces/native_reader.cpp
    global/controllers/q_learning.cpp "${PROJECT_BINARY_DIR}/global/controller_registry.cpp"
    cli/trace_inspect.cpp
    DIRECTORY traces global cli PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
cmake_language(DEFER CALL fedsched_compile_apart)
