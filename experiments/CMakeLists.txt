find_package(Boost CONFIG REQUIRED)

fedsched_folder(experiments)
fedsched_sources(fedsched_experiments compare aggregates claims comparison fidelity queue_changes suite
  verdicts)
fedsched_sources(fedsched_experiments env env_link environment reward_meter)
fedsched_sources(fedsched_experiments forecast bound_calibration future present start_forecaster)
fedsched_sources(fedsched_experiments history past_jobs)
fedsched_sources(fedsched_experiments metrics balance bounds cost energy figures forecast_accuracy history interval
  last_jobs metrics_recorder node_balance sharing)
fedsched_sources(fedsched_experiments plan federation_search plan sizes target)
fedsched_sources(fedsched_experiments replay as_ran case case_options contention in_process lock_step packing replay
  simulated_cluster trial zmq_agent zmq_supervisor)
fedsched_sources(fedsched_experiments report csv decision_writer forecast_writer html json markup plan_report
  preemption_writer result_tables run_tables schedule_writer study timeline_writer wait_writer)
fedsched_embed(fedsched_experiments report_page report/page/report.html)
fedsched_embed(fedsched_experiments report_style report/page/report.css)
fedsched_embed(fedsched_experiments chart_script report/page/svg.js report/page/save.js report/page/draw.js)
fedsched_embed(fedsched_experiments report_script report/page/charts.js report/page/timelines.js report/page/study.js
  report/page/page.js)
fedsched_embed(fedsched_experiments plan_page report/page/plan.html)
fedsched_embed(fedsched_experiments plan_script report/page/plan.js)
target_link_libraries(fedsched_experiments
  PUBLIC fedsched::policy fedsched::traces Threads::Threads
  PRIVATE fedsched::global_daemon Boost::headers nlohmann_json::nlohmann_json)

add_subdirectory(benchmarks)
