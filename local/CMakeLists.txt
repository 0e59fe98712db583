fedsched_folder(local)
fedsched_sources(fedsched_local . explanation local_agent placement_context running_launches summary_builder
  task_starter)
fedsched_sources(fedsched_local nodes elastic_nodes monitor node_balance node_pool node_power room_groups
  summary_kinds unit_slots)
fedsched_sources(fedsched_local policies gpu_packing hole_prices placement_judge ppo_service)
fedsched_sources(fedsched_local preemption local_preemptor promises victim_search victims)
fedsched_sources(fedsched_local queue queued_jobs ready_tasks task_picker task_queue task_ranker)
fedsched_sources(fedsched_local rules cheapest_nodes fair_queues reservations start_rules)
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
  drs_greedy
  learned
  imported)
target_link_libraries(fedsched_local PUBLIC fedsched::common)

fedsched_library(local_daemon)
fedsched_sources(fedsched_local_daemon daemon attempt_table cluster_jobs cluster_nodes cluster_store job_progress
  live_local_agent local_daemon pending_update question_responder synced_agent)
fedsched_sources(fedsched_local_daemon executors emulated executor run_folder)
fedsched_sources(fedsched_local_daemon executors/kubernetes create_refusal executor host_names inventory node_metrics node_pools
  own_pod pod_creator pod_logs pod_manifest pod_review pod_runs preflight)
fedsched_sources(fedsched_local_daemon executors/process cgroup executor host_meter proc run_file)
target_link_libraries(fedsched_local_daemon PUBLIC fedsched::local fedsched::storage fedsched::transport
  PRIVATE nlohmann_json::nlohmann_json)

# One runs beside each command, so it loads only the libraries that it uses.
add_executable(fedsched-run executors/process/supervisor.cpp)
target_link_libraries(fedsched-run PRIVATE fedsched::local_daemon)
target_link_options(fedsched-run PRIVATE LINKER:--as-needed)
