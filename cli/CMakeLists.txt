find_package(CLI11 REQUIRED)

fedsched_folder(cli)
fedsched_sources(fedsched_cli . command interrupt options workload_options)
fedsched_sources(fedsched_cli live agent_options backup cancel client cluster explain global key local logs play
  printing prune reload status submit supervised_agent token up usage wait)
fedsched_sources(fedsched_cli offline compare comparison_runner demo env generated_federation model output_folder plan
  policies progress replay results serve_policy trace_convert trace_generate trace_inspect train)
target_link_libraries(fedsched_cli PUBLIC fedsched::live fedsched::experiments fedsched::global_daemon PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(fedsched main.cpp)
target_link_libraries(fedsched PRIVATE fedsched::cli)
add_dependencies(fedsched fedsched-run)

if(FEDSCHED_TRAINING)
  add_executable(fedsched-learn learn_main.cpp offline/training.cpp)
  target_link_libraries(fedsched-learn PRIVATE fedsched::cli fedsched::learning fmt::fmt)
endif()
