add_library(fuzz_targets STATIC targets.cpp)
target_include_directories(fuzz_targets PUBLIC "${PROJECT_BINARY_DIR}/include/tests")
target_link_libraries(fuzz_targets PUBLIC fedsched::traces fedsched::transport)

# Every build compiles it, and only one with libFuzzer links it.
add_library(fuzzer_entry OBJECT fuzzer.cpp)
target_link_libraries(fuzzer_entry PUBLIC fuzz_targets)
if(FEDSCHED_FUZZ)
  add_executable(fedsched-fuzz)
  target_link_libraries(fedsched-fuzz PRIVATE fuzzer_entry)
  target_link_options(fedsched-fuzz PRIVATE -fsanitize=fuzzer)
endif()
