#include "tests/support/builders.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/random.hpp"

namespace fedsched {

Resources amount(double cores, double gibibytes, double gpus) {
  return {std::llround(cores * kCore), std::llround(gibibytes * kGibibyte), std::llround(gpus * kDevice)};
}

Task task(Resources demand, std::int32_t instances, double estimate, std::vector<TaskIndex> after) {
  return {"task", std::move(demand), instances, from_seconds(estimate), 0, std::move(after)};
}

JobPtr job(JobId id, std::vector<Task> tasks) {
  return std::make_shared<const Job>(Job{id, "job" + std::to_string(id), 0, std::move(tasks)});
}

Cluster cluster(const std::string& name, const std::vector<Resources>& nodes) {
  Cluster result{name, {}};
  for (const Resources& node : nodes)
    result.groups.push_back({"n" + std::to_string(result.groups.size()), 1, node});
  return result;
}

Model random_model(const std::string& method, const std::string& network, std::size_t inputs,
                   std::size_t outputs, std::uint64_t seed) {
  constexpr std::size_t kHidden = 6;
  Random random(seed);
  const auto draw = [&](std::size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(random.normal());
    return values;
  };
  const Network weights{{{inputs, kHidden, draw(inputs * kHidden), draw(kHidden)},
                         {kHidden, outputs, draw(kHidden * outputs), draw(outputs)}}};
  return {method, {{network, weights}}, {{"note", "random weights"}}, method + ".model"};
}

std::string input_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  ADD_FAILURE() << "no InputError was thrown";
  return {};
}

std::string Scratch::write(const std::string& name, std::string_view text) const {
  write_file(path(name), text);
  return path(name);
}

std::vector<std::string> Scratch::list(const std::string& name) const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path(name)))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::filesystem::path real_traces() {
  const char* const folder = std::getenv("FEDSCHED_TRACES");
  return folder != nullptr ? folder : "";
}

}  // namespace fedsched
