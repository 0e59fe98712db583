fedsched_folder(experiments
  replay/case.cpp compare/claims.cpp compare/comparison.cpp replay/packing.cpp compare/aggregates.cpp compare/suite.cpp replay/trial.cpp
  metrics/balance.cpp metrics/bounds.cpp metrics/energy.cpp metrics/figures.cpp
  metrics/node_balance.cpp metrics/history.cpp metrics/interval.cpp metrics/metrics_recorder.cpp
  replay/agent_process.cpp replay/contention.cpp
  replay/in_process.cpp replay/lock_step.cpp replay/replay.cpp replay/simulated_cluster.cpp
  replay/supervisor.cpp
  report/csv.cpp report/decision_writer.cpp report/html.cpp report/json.cpp report/schedule_writer.cpp
  report/study.cpp report/table.cpp report/timeline_writer.cpp report/wait_writer.cpp)
fedsched_embed(fedsched_experiments report_page report/page/report.html)
fedsched_embed(fedsched_experiments report_style report/page/report.css)
fedsched_embed(fedsched_experiments report_script report/page/charts.js report/page/study.js report/page/page.js)
target_link_libraries(fedsched_experiments
  PUBLIC fedsched::policy fedsched::traces Threads::Threads PRIVATE nlohmann_json::nlohmann_json)

fedsched_extra(history history/past_jobs.cpp)
target_link_libraries(fedsched_history PUBLIC fedsched::experiments fedsched::global_daemon)

add_subdirectory(benchmarks)
