fedsched_folder(local explanation.cpp rules/fair_queues.cpp rules/reserved_node.cpp local_agent.cpp local_agent_changes.cpp nodes/monitor.cpp
  nodes/node_pool.cpp nodes/node_power.cpp placement_context.cpp rules/reservation.cpp nodes/summary_kinds.cpp queue/task_queue.cpp queue/task_queue_search.cpp rules/start_rules.cpp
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

fedsched_extra(local_daemon executors/executor.cpp
  daemon/cluster_jobs.cpp daemon/cluster_jobs_agent.cpp daemon/cluster_nodes.cpp daemon/live_local_agent.cpp
  daemon/cluster_store.cpp daemon/job_progress.cpp daemon/local_daemon.cpp
  executors/process/cgroup.cpp executors/emulated.cpp executors/process/host_meter.cpp executors/process/proc.cpp executors/process/executor.cpp
  executors/process/run_file.cpp executors/run_folder.cpp)
foreach(file api credentials executor inventory kubeconfig node_metrics own_pod pod_creator pod_logs pod_manifest pod_reaper
    pod_runs watch)
  target_sources(fedsched_local_daemon PRIVATE executors/kubernetes/${file}.cpp)
endforeach()
find_package(OpenSSL REQUIRED)
target_link_libraries(fedsched_local_daemon PUBLIC fedsched::local fedsched::storage fedsched::transport
  PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto)

# One runs beside each command, so it loads only the libraries that it uses.
add_executable(fedsched-run executors/process/supervisor.cpp)
target_link_libraries(fedsched-run PRIVATE fedsched::local_daemon)
target_link_options(fedsched-run PRIVATE LINKER:--as-needed)
