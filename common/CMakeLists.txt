find_package(FastFloat REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(yaml-cpp REQUIRED)

fedsched_folder(common
  parse/dates.cpp parse/document.cpp parse/document_json.cpp parse/document_yaml.cpp model/federation.cpp parse/federation_file.cpp
  base/files.cpp inference/inference.cpp model/job.cpp parse/job_fields.cpp parse/job_spec.cpp parse/job_spec_fields.cpp model/labels.cpp inference/model.cpp inference/network.cpp
  scheduling/starvation_tracker.cpp base/process.cpp parse/quantity.cpp model/reason.cpp storage/state_folder.cpp base/text.cpp scheduling/waiting_index.cpp
  kubernetes/manifest.cpp kubernetes/objects.cpp kubernetes/pod_spec.cpp)
fedsched_parts(fedsched_common order Order common/scheduling/order.hpp scheduling/orders
  fifo
  easy
  shortest
  longest
  tetris
  hierrl
  learned)
target_link_libraries(fedsched_common PRIVATE
  FastFloat::fast_float nlohmann_json::nlohmann_json ${YAML_CPP_LIBRARIES})
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js /usr/local/share/javascript/chart.js REQUIRED
  DOC "Chart.js 3, which is embedded in reports and the dashboard")
fedsched_embed(fedsched_common chart_library "${CHART_JS}")
# Every other folder reuses these.
target_precompile_headers(fedsched_common PRIVATE
  <algorithm> <cmath> <filesystem> <functional> <map> <memory> <optional> <span> <string> <unordered_map> <variant>
  <vector> <fmt/format.h>)

fedsched_extra(storage storage/database.cpp storage/event_log.cpp)
target_link_libraries(fedsched_storage PUBLIC fedsched::common
  PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog SQLiteCpp SQLite::SQLite3)
