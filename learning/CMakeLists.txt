# The few files that include libtorch are compiled apart, so that no other sees its headers.
add_library(fedsched_torch OBJECT)
fedsched_sources(fedsched_torch algorithms dqn evolution ppo torch_network)
target_link_libraries(fedsched_torch PRIVATE torch fedsched::global fedsched::transport)

fedsched_folder(learning)
fedsched_separate_sources(fedsched_learning methods control_learner drs_learner heuristic_start hierrl_learner learned_learner
  objective ppo_learner rlsk_learner)
fedsched_sources(fedsched_learning service policy_service server)
fedsched_sources(fedsched_learning training checkpoint episodes holdout suite_training training)
target_sources(fedsched_learning PRIVATE $<TARGET_OBJECTS:fedsched_torch>)
target_link_libraries(fedsched_learning PUBLIC fedsched::experiments PRIVATE $<LINK_ONLY:torch>)
target_include_directories(fedsched_torch PRIVATE "${PROJECT_BINARY_DIR}/include/learning")

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(fedsched-inference-benchmark EXCLUDE_FROM_ALL benchmarks/inference_benchmark.cpp)
  target_link_libraries(fedsched-inference-benchmark PRIVATE fedsched::learning torch benchmark::benchmark_main)
endif()
