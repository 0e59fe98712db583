find_package(CLI11 REQUIRED)

fedsched_folder(cli
  command.cpp interrupt.cpp options.cpp progress.cpp running.cpp
  compare.cpp demo.cpp model.cpp policies.cpp replay.cpp serve_policy.cpp
  trace_convert.cpp trace_generate.cpp trace_inspect.cpp train.cpp)
target_link_libraries(fedsched_cli PUBLIC fedsched::experiments PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(fedsched main.cpp)
target_link_libraries(fedsched PRIVATE fedsched::cli)

if(FEDSCHED_TRAINING)
  add_executable(fedsched-learn learn_main.cpp training.cpp)
  target_link_libraries(fedsched-learn PRIVATE fedsched::cli fedsched::learning fmt::fmt)
endif()
