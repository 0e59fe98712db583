fedsched_folder(local explanation.cpp fair_queues.cpp kept_node.cpp local_agent.cpp monitor.cpp node_pool.cpp
  node_power.cpp placing.cpp reservation.cpp task_queue.cpp task_queue_search.cpp turns.cpp
  policies/gpu_packing.cpp policies/hole_prices.cpp policies/ppo_service.cpp)
fedsched_parts(fedsched_local place Placer local/placer.hpp policies
  random
  round_robin
  first_fit
  best_fit
  best_fit_gpu
  kube
  weighted
  fgd
  least_waste
  ppo
  drs
  learned)
target_link_libraries(fedsched_local PUBLIC fedsched::common)
