# The few files that include libtorch share a precompiled header of their own.
add_library(fedsched_torch OBJECT dqn.cpp evolution.cpp ppo.cpp torch_network.cpp)
target_precompile_headers(fedsched_torch PRIVATE <torch/optim/adam.h> <torch/types.h>)
target_link_libraries(fedsched_torch PRIVATE torch fedsched::global fedsched::transport)

fedsched_folder(learning
  checkpoint.cpp episodes.cpp held_back.cpp heuristic_start.cpp objective.cpp policy_service.cpp server.cpp suite_training.cpp training.cpp
  control_learner.cpp drs_learner.cpp hierrl_learner.cpp learned_learner.cpp online_learner.cpp ppo_learner.cpp
  rlsk_learner.cpp
  $<TARGET_OBJECTS:fedsched_torch>)
target_link_libraries(fedsched_learning PUBLIC fedsched::experiments PRIVATE $<LINK_ONLY:torch>)
target_include_directories(fedsched_torch PRIVATE "${PROJECT_BINARY_DIR}/include/learning")

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(fedsched-inference-benchmark EXCLUDE_FROM_ALL inference_benchmark.cpp)
  target_link_libraries(fedsched-inference-benchmark PRIVATE fedsched::learning torch benchmark::benchmark_main)
endif()
