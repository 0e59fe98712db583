find_package(FastFloat REQUIRED)
find_package(yaml-cpp REQUIRED)

fedsched_folder(common
  document.cpp federation.cpp federation_file.cpp files.cpp inference.cpp job.cpp job_fields.cpp labels.cpp
  model.cpp network.cpp overtaking.cpp process.cpp quantity.cpp reason.cpp text.cpp waiting_index.cpp)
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
# Every other folder reuses these.
target_precompile_headers(fedsched_common PRIVATE
  <algorithm> <cmath> <filesystem> <functional> <map> <memory> <optional> <span> <string> <unordered_map> <variant>
  <vector> <fmt/format.h>)
