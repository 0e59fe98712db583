fedsched_folder(experiments
  case.cpp claims.cpp comparison.cpp packing.cpp plugins.cpp policy.cpp shipped_models.cpp standings.cpp suite.cpp trial.cpp
  metrics/balance.cpp metrics/bounds.cpp metrics/energy.cpp metrics/figures.cpp
  metrics/node_balance.cpp metrics/history.cpp metrics/interval.cpp metrics/tally.cpp
  replay/agent_process.cpp replay/contention.cpp
  replay/in_process.cpp replay/lock_step.cpp replay/replay.cpp replay/simulated_cluster.cpp
  replay/supervisor.cpp
  report/csv.cpp report/decision_writer.cpp report/html.cpp report/json.cpp report/schedule_writer.cpp
  report/study.cpp report/table.cpp report/timeline_writer.cpp report/wait_writer.cpp)
fedsched_embed(fedsched_experiments report_page report/page/report.html)
fedsched_embed(fedsched_experiments report_style report/page/report.css)
fedsched_embed(fedsched_experiments report_script report/page/charts.js report/page/study.js report/page/page.js)
foreach(model balanced makespan jct hierrl)
  fedsched_embed(fedsched_experiments ${model}_model_text "${PROJECT_SOURCE_DIR}/learning/models/${model}.json")
endforeach()
target_link_libraries(fedsched_experiments
  PUBLIC fedsched::global fedsched::local fedsched::traces fedsched::transport Threads::Threads
  PRIVATE fedsched::plugin nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

fedsched_extra(live live/live_policy.cpp live/past_jobs.cpp)
target_link_libraries(fedsched_live PUBLIC fedsched::experiments fedsched::global_daemon fedsched::local_daemon)

add_subdirectory(benchmarks)
