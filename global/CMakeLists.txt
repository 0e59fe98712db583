fedsched_folder(global)
fedsched_sources(fedsched_global . admission backlog_forecaster cluster_view dispatcher explanation free_rooms
  global_agent job_line job_tracker refusal router split_jobs)
fedsched_sources(fedsched_global controllers control_loop)
fedsched_sources(fedsched_global policies cluster_rows delaying_router learned_features)
fedsched_sources(fedsched_global prediction agent_snapshots prediction run_time_distribution run_time_predictor
  task_traits)
fedsched_sources(fedsched_global preemption contender_index global_preemptor)
fedsched_sources(fedsched_global rules bursting claims dispatch_rules firm_limits queue_ledger quota_divider rivalry)
fedsched_parts(fedsched_global route Router global/router.hpp policies
  random
  round_robin
  first_fit
  least_load
  least_work
  late
  best_fit
  ray
  rlsk
  rlsk_mask
  hierrl
  learned
  imported)
fedsched_parts(fedsched_global controller Controller global/controllers/controller.hpp controllers
  cluster_autoscaler
  threshold
  q_learning
  q_mask
  imported)
target_link_libraries(fedsched_global PUBLIC fedsched::common)

find_package(OpenSSL REQUIRED)
pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)
fedsched_library(global_daemon)
fedsched_sources(fedsched_global_daemon access token_store)
fedsched_sources(fedsched_global_daemon api api api_json call cancellations cluster_questions clusters job_explanation
  job_pages jobs logs metrics models parameters plain_reasons queues routes status submissions tokens usage waits)
fedsched_sources(fedsched_global_daemon daemon active_policy active_rules allowed_keys attempt_store backlog
  cluster_sessions global_daemon job_attempts job_schema job_store job_table job_usage last_id_file live_global_agent live_job
  operator_changes pending_questions refusals request_queue run_time_store status stranded_jobs)
fedsched_sources(fedsched_global_daemon usage attempt_usage past_usage queue_peaks usage_store)
fedsched_sources(fedsched_global_daemon hub hub job_status job_writer managed_job wait_reporter)
fedsched_embed(fedsched_global_daemon dashboard_page dashboard/dashboard.html)
fedsched_embed(fedsched_global_daemon dashboard_style dashboard/dashboard.css)
set(scripts dom format address session charts overview job_status job_list job_page job_output queue_page main)
list(TRANSFORM scripts REPLACE ".+" "dashboard/\\0.js")
fedsched_embed(fedsched_global_daemon dashboard_script ${scripts})
fedsched_embed(fedsched_global_daemon openapi_text api/openapi.json)
target_link_libraries(fedsched_global_daemon PUBLIC fedsched::global fedsched::storage fedsched::transport
  PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::PROMETHEUS)
