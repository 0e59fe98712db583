fedsched_folder(global cluster_view.cpp controllers/control_loop.cpp explanation.cpp global_agent.cpp global_agent_changes.cpp
  held_jobs.cpp rules/dispatch_rules.cpp rules/queue_ledger.cpp refusal.cpp router.cpp policies/learned_features.cpp)
fedsched_parts(fedsched_global route Router global/router.hpp policies
  random
  round_robin
  first_fit
  least_load
  least_work
  late
  ray
  rlsk
  hierrl
  learned)
fedsched_parts(fedsched_global controller Controller global/controllers/controller.hpp controllers
  threshold
  q_learning)
target_link_libraries(fedsched_global PUBLIC fedsched::common)

pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)
fedsched_extra(global_daemon
  api/api.cpp api/api_json.cpp daemon/backlog.cpp daemon/live_global_agent.cpp daemon/cluster_sessions.cpp
  daemon/request_queue.cpp daemon/global_daemon.cpp daemon/job_table.cpp daemon/job_store.cpp api/metrics.cpp)
fedsched_embed(fedsched_global_daemon dashboard_page dashboard/dashboard.html)
fedsched_embed(fedsched_global_daemon dashboard_style dashboard/dashboard.css)
fedsched_embed(fedsched_global_daemon dashboard_script dashboard/dashboard.js)
fedsched_embed(fedsched_global_daemon openapi_text api/openapi.json)
target_link_libraries(fedsched_global_daemon PUBLIC fedsched::global fedsched::storage fedsched::transport
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::PROMETHEUS)
