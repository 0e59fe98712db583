find_package(FastFloat REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(yaml-cpp REQUIRED)

fedsched_folder(common)
fedsched_sources(fedsched_common base files process text text_table)
fedsched_sources(fedsched_common inference decider inference model network)
fedsched_sources(fedsched_common kubernetes annotations batch_job failure_policy job_set manifest objects pod_needs
  pod_spec pod_template pytorch_job)
fedsched_sources(fedsched_common model elastic federation gang instances job job_profile labels pieces reason)
fedsched_sources(fedsched_common parse document document_json document_yaml federation_file job_fields job_spec
  job_spec_fields kubernetes_settings named_resources rules_file success_rules)
# A program that only parses a time, such as fedsched-run, must not get the YAML library with it.
fedsched_separate_sources(fedsched_common model named_amounts)
fedsched_separate_sources(fedsched_common parse dates quantity)
fedsched_sources(fedsched_common scheduling gang_packing queue_shares starvation_tracker waiting_index waiting_line)
fedsched_sources(fedsched_common storage state_folder)
fedsched_parts(fedsched_common order Order common/scheduling/order.hpp scheduling/orders
  fifo
  easy
  easy_plus
  smallest_area
  shortest
  longest
  tetris
  hierrl
  learned
  imported)
target_link_libraries(fedsched_common PRIVATE
  FastFloat::fast_float nlohmann_json::nlohmann_json ${YAML_CPP_LIBRARIES})
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js /usr/local/share/javascript/chart.js REQUIRED
  DOC "Chart.js 3, which is embedded in reports and the dashboard")
fedsched_embed(fedsched_common chart_library "${CHART_JS}")
# Every other folder reuses these. None is the project's own: ccache shares a precompiled header between checkouts, and
# `#pragma once` would not recognise another checkout's copy of a file.
target_precompile_headers(fedsched_common PRIVATE
  <algorithm> <chrono> <cmath> <deque> <filesystem> <fstream> <functional> <map> <memory> <numeric> <optional> <set>
  <span> <string> <unordered_map> <variant> <vector> <fmt/format.h>)

fedsched_library(storage)
fedsched_sources(fedsched_storage storage database event_log migration)
target_link_libraries(fedsched_storage PUBLIC fedsched::common
  PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog SQLiteCpp SQLite::SQLite3)
