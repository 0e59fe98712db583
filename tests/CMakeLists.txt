find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests may include any folder.
add_library(test_support STATIC)
fedsched_sources(test_support e2e live_federation program)
fedsched_sources(test_support support builders every_policy plain_cluster plain_local_agent plain_scheduler random_case
  referee referee_limits referee_preemption scenario sharing_case)
target_include_directories(test_support PUBLIC "${PROJECT_BINARY_DIR}/include/tests")
fedsched_view(tests)
target_link_libraries(test_support PUBLIC fedsched::live fedsched::experiments fedsched::global_daemon
  GTest::gmock_main nlohmann_json::nlohmann_json rapidcheck)
# Optimising tests would double their compile time for nothing.
target_compile_options(test_support PUBLIC -O0)
target_precompile_headers(test_support PRIVATE <gmock/gmock.h> <gtest/gtest.h> <fmt/format.h> <nlohmann/json.hpp>)

# fedsched_tests(NAME) makes NAME_tests, whose tests get the label NAME.
function(fedsched_tests name)
  add_executable(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE test_support)
  target_precompile_headers(${name}_tests REUSE_FROM test_support)
  gtest_discover_tests(${name}_tests WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 120
    PROPERTIES LABELS ${name})
endfunction()

fedsched_tests(core)
fedsched_sources(core_tests common/base durability_test event_queue_test files_test sync_spy)
fedsched_sources(core_tests common/inference model_test)
fedsched_sources(core_tests common/kubernetes kubernetes_test manifest_kinds_test)
fedsched_sources(core_tests common/parse document_test job_spec_test quantity_test)
fedsched_sources(core_tests common/scheduling starvation_tracker_test waiting_index_test)
fedsched_sources(core_tests common/model frontier_test)
fedsched_sources(core_tests common/storage migration_test stores_test)
fedsched_sources(core_tests experiments conditions_test contention_test controller_test environment_test
  forecast_test idle_room_test
  learned_test methods_test packing_test plain_scheduler_test properties_test results_test room_properties_test rule_properties_test
  rules_test study_test)
fedsched_sources(core_tests experiments/savings as_ran_test elastic_properties_test elastic_test plan_test
  verdicts_test)
fedsched_sources(core_tests experiments/sharing gangs_test guarantees_test named_resources_test preemption_test
  sharing_properties_test split_test)
fedsched_sources(core_tests global global_agent_test refusals_test round_pace_test run_time_predictor_test)
fedsched_sources(core_tests golden golden_schedules_test)
set(simulation_sources promises reconfiguration simulated_host simulated_jobs simulated_operator simulation simulation_test)
fedsched_sources(core_tests live live_global_agent_test operator_changes_test shared_cluster_test usage_test
  ${simulation_sources})
fedsched_sources(core_tests local job_progress_test local_agent_test placers_test)
fedsched_sources(core_tests policy feature_sets_test)
fedsched_sources(core_tests traces alibaba_test histories_test kubectl_history_test kubectl_test native_test
  rules_input_test saved_forms_test workload_test)
fedsched_sources(core_tests transport channel_test http_test wire_test)
add_subdirectory(fuzz)
target_link_libraries(core_tests PRIVATE fuzz_targets)

fedsched_tests(e2e)
fedsched_sources(e2e_tests e2e commands_test extensions_test forecasts_test live_access_test live_api_test
  live_failures_test live_limits_test live_jobs_test live_operation_test live_sharing_test live_usage_test processes_test
  savings_test)
fedsched_sources(e2e_tests release released_state_test stored_test)
add_dependencies(e2e_tests fedsched)

add_library(example_plugin MODULE ../examples/plugin/my_policy.cpp)
add_library(stateful_plugin MODULE plugins/stateful_plugin.cpp)
foreach(plugin example_plugin stateful_plugin)
  target_link_libraries(${plugin} PRIVATE fedsched::plugin)
  set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  add_dependencies(e2e_tests ${plugin})
endforeach()

# Each release's example plugin, compiled against that release's header.
file(GLOB releases RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/release/fixtures" release/fixtures/*)
foreach(release IN LISTS releases)
  add_library(plugin_${release} MODULE release/fixtures/${release}/plugin/my_policy.cpp)
  target_include_directories(plugin_${release} PRIVATE release/fixtures/${release}/plugin)
  set_target_properties(plugin_${release} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  add_dependencies(e2e_tests plugin_${release})
endforeach()

# For `./dev test-release`. They need the release's programs, so ctest does not know them.
add_executable(release_tests EXCLUDE_FROM_ALL)
fedsched_sources(release_tests release interface_test mixed_agents_test)
target_link_libraries(release_tests PRIVATE test_support)
target_precompile_headers(release_tests REUSE_FROM test_support)
add_dependencies(release_tests fedsched)

# For `./dev simulate`: the fault simulation alone, and optimised, since a million seeds take hours otherwise.
add_executable(fault-simulation EXCLUDE_FROM_ALL)
fedsched_sources(fault-simulation live ${simulation_sources})
fedsched_sources(fault-simulation support builders random_case referee_limits sharing_case)
target_include_directories(fault-simulation PRIVATE "${PROJECT_BINARY_DIR}/include/tests")
target_link_libraries(fault-simulation PRIVATE fedsched::live fedsched::experiments fedsched::global_daemon
  GTest::gmock_main nlohmann_json::nlohmann_json)
set_target_properties(fault-simulation PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# For `./dev test-kubernetes`.
add_executable(best-nodes EXCLUDE_FROM_ALL kubernetes/best_nodes.cpp)
target_link_libraries(best-nodes PRIVATE fedsched::experiments)

if(FEDSCHED_TRAINING)
  add_library(torch_tests OBJECT learning/inference_test.cpp)
  target_link_libraries(torch_tests PRIVATE test_support fedsched::learning torch)
  fedsched_tests(learning)
  fedsched_sources(learning_tests e2e service_test)
  fedsched_sources(learning_tests learning algorithms_test training_test)
  fedsched_sources(learning_tests release checkpoints_test)
  target_link_libraries(learning_tests PRIVATE fedsched::learning torch_tests)

  fedsched_sources(e2e_tests e2e suites_test train_test)
  add_dependencies(e2e_tests fedsched-learn)
  add_dependencies(learning_tests fedsched fedsched-learn)
endif()
