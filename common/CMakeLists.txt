find_package(FastFloat REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(yaml-cpp REQUIRED)

fedsched_folder(common
  dates.cpp document.cpp document_json.cpp document_yaml.cpp federation.cpp federation_file.cpp
  files.cpp inference.cpp job.cpp job_fields.cpp job_spec.cpp job_spec_fields.cpp labels.cpp model.cpp network.cpp
  overtaking.cpp process.cpp quantity.cpp reason.cpp state_folder.cpp text.cpp waiting_index.cpp
  kubernetes/manifest.cpp kubernetes/objects.cpp kubernetes/pod_spec.cpp)
fedsched_parts(fedsched_common order Order common/order.hpp orders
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

fedsched_extra(storage database.cpp event_log.cpp)
target_link_libraries(fedsched_storage PUBLIC fedsched::common
  PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog SQLiteCpp SQLite::SQLite3)
