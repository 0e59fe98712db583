find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests may include any folder.
add_library(test_support STATIC
  e2e/live_federation.cpp e2e/program.cpp support/builders.cpp support/plain_cluster.cpp support/plain_scheduler.cpp
  support/random_case.cpp support/referee.cpp)
target_include_directories(test_support PUBLIC "${PROJECT_BINARY_DIR}/include/tests")
fedsched_view(tests)
target_link_libraries(test_support PUBLIC fedsched::live fedsched::history GTest::gmock_main nlohmann_json::nlohmann_json rapidcheck)
# Optimising tests would double their compile time for nothing.
target_compile_options(test_support PUBLIC -O0)
target_precompile_headers(test_support PRIVATE <gmock/gmock.h> <gtest/gtest.h> <algorithm> <filesystem> <map> <span>)

# fedsched_tests(NAME sources...) makes NAME_tests, whose tests get the label NAME.
function(fedsched_tests name)
  add_executable(${name}_tests ${ARGN})
  target_link_libraries(${name}_tests PRIVATE test_support)
  target_precompile_headers(${name}_tests REUSE_FROM test_support)
  gtest_discover_tests(${name}_tests WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 120
    PROPERTIES LABELS ${name})
endfunction()

fedsched_tests(core
  common/base/files_test.cpp common/parse/job_spec_test.cpp common/kubernetes/kubernetes_test.cpp common/inference/model_test.cpp common/parse/quantity_test.cpp common/scheduling/queues_test.cpp
  experiments/contention_test.cpp experiments/controller_test.cpp experiments/learned_test.cpp
  experiments/plain_scheduler_test.cpp experiments/properties_test.cpp experiments/results_test.cpp
  experiments/packing_test.cpp experiments/rule_properties_test.cpp experiments/rules_test.cpp
  experiments/study_test.cpp
  global/global_agent_test.cpp
  golden/golden_schedules_test.cpp
  live/live_global_agent_test.cpp live/promises.cpp live/shared_cluster_test.cpp live/simulated_host.cpp live/simulation.cpp live/simulation_test.cpp
  local/local_agent_test.cpp local/placers_test.cpp
  traces/alibaba_test.cpp traces/kubectl_test.cpp traces/native_test.cpp traces/rules_input_test.cpp traces/saved_forms_test.cpp traces/workload_test.cpp
  transport/channel_test.cpp transport/wire_test.cpp)
add_subdirectory(fuzz)
target_link_libraries(core_tests PRIVATE fuzz_targets)

fedsched_tests(e2e e2e/commands_test.cpp e2e/extensions_test.cpp e2e/processes_test.cpp
  e2e/live_api_test.cpp e2e/live_failures_test.cpp e2e/live_jobs_test.cpp e2e/live_operation_test.cpp
  e2e/released_state_test.cpp)
add_dependencies(e2e_tests fedsched)

add_library(example_plugin MODULE ../examples/plugin/my_policy.cpp)
target_link_libraries(example_plugin PRIVATE fedsched::plugin)
set_target_properties(example_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(e2e_tests example_plugin)

# For `./dev test-kubernetes`.
add_executable(best-nodes EXCLUDE_FROM_ALL kubernetes/best_nodes.cpp)
target_link_libraries(best-nodes PRIVATE fedsched::experiments)

if(FEDSCHED_TRAINING)
  add_library(torch_tests OBJECT learning/inference_test.cpp)
  target_link_libraries(torch_tests PRIVATE test_support fedsched::learning torch)
  fedsched_tests(learning
    e2e/service_test.cpp learning/algorithms_test.cpp learning/training_test.cpp $<TARGET_OBJECTS:torch_tests>)
  target_link_libraries(learning_tests PRIVATE fedsched::learning)

  target_sources(e2e_tests PRIVATE e2e/suites_test.cpp e2e/train_test.cpp)
  add_dependencies(e2e_tests fedsched-learn)
  add_dependencies(learning_tests fedsched fedsched-learn)
endif()
