find_package(CLI11 REQUIRED)

fedsched_folder(cli
  command.cpp interrupt.cpp options.cpp offline/output_folder.cpp offline/progress.cpp offline/results.cpp offline/running.cpp
  offline/compare.cpp offline/demo.cpp offline/model.cpp offline/policies.cpp offline/replay.cpp offline/serve_policy.cpp
  offline/trace_convert.cpp offline/trace_generate.cpp offline/trace_inspect.cpp offline/train.cpp
  live/agent_options.cpp live/client.cpp live/supervised_agent.cpp live/printing.cpp
  live/backup.cpp live/cancel.cpp live/cluster.cpp live/explain.cpp live/global.cpp live/key.cpp live/local.cpp
  live/logs.cpp live/play.cpp live/reload.cpp live/status.cpp live/submit.cpp live/up.cpp live/wait.cpp)
target_link_libraries(fedsched_cli PUBLIC fedsched::live fedsched::history PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(fedsched main.cpp)
target_link_libraries(fedsched PRIVATE fedsched::cli)
add_dependencies(fedsched fedsched-run)

if(FEDSCHED_TRAINING)
  add_executable(fedsched-learn learn_main.cpp offline/training.cpp)
  target_link_libraries(fedsched-learn PRIVATE fedsched::cli fedsched::learning fmt::fmt)
endif()
