find_package(Boost CONFIG REQUIRED)

fedsched_folder(experiments)
fedsched_sources(fedsched_experiments compare aggregates claims comparison suite)
fedsched_sources(fedsched_experiments env env_link environment reward_meter)
fedsched_sources(fedsched_experiments forecast bound_calibration future present start_forecaster)
fedsched_sources(fedsched_experiments metrics balance bounds energy figures forecast_accuracy history interval
  metrics_recorder node_balance sharing)
fedsched_sources(fedsched_experiments replay case contention in_process lock_step packing replay
  simulated_cluster trial zmq_agent zmq_supervisor)
fedsched_sources(fedsched_experiments report csv decision_writer forecast_writer html json preemption_writer
  result_tables schedule_writer study timeline_writer wait_writer)
fedsched_embed(fedsched_experiments report_page report/page/report.html)
fedsched_embed(fedsched_experiments report_style report/page/report.css)
fedsched_embed(fedsched_experiments report_script report/page/svg.js report/page/save.js report/page/charts.js
  report/page/study.js report/page/page.js)
target_link_libraries(fedsched_experiments
  PUBLIC fedsched::policy fedsched::traces Threads::Threads PRIVATE Boost::headers nlohmann_json::nlohmann_json)

fedsched_library(history)
fedsched_sources(fedsched_history history past_jobs)
target_link_libraries(fedsched_history PUBLIC fedsched::experiments fedsched::global_daemon)

add_subdirectory(benchmarks)
