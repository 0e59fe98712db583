# The few files that include libtorch share a precompiled header of their own.
add_library(fedsched_torch OBJECT algorithms/dqn.cpp algorithms/evolution.cpp algorithms/ppo.cpp algorithms/torch_network.cpp)
target_precompile_headers(fedsched_torch PRIVATE <torch/optim/adam.h> <torch/types.h>)
target_link_libraries(fedsched_torch PRIVATE torch fedsched::global fedsched::transport)

fedsched_folder(learning
  training/checkpoint.cpp training/episodes.cpp training/holdout.cpp methods/heuristic_start.cpp methods/objective.cpp service/policy_service.cpp service/server.cpp training/suite_training.cpp training/training.cpp
  methods/control_learner.cpp methods/drs_learner.cpp methods/hierrl_learner.cpp methods/learned_learner.cpp methods/online_learner.cpp methods/ppo_learner.cpp
  methods/rlsk_learner.cpp
  $<TARGET_OBJECTS:fedsched_torch>)
target_link_libraries(fedsched_learning PUBLIC fedsched::experiments PRIVATE $<LINK_ONLY:torch>)
target_include_directories(fedsched_torch PRIVATE "${PROJECT_BINARY_DIR}/include/learning")

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(fedsched-inference-benchmark EXCLUDE_FROM_ALL benchmarks/inference_benchmark.cpp)
  target_link_libraries(fedsched-inference-benchmark PRIVATE fedsched::learning torch benchmark::benchmark_main)
endif()
