// Short ways to write jobs, clusters and files in tests.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>

#include "common/base/process.hpp"
#include "common/base/text.hpp"
#include "common/inference/model.hpp"
#include "common/model/federation.hpp"
#include "common/model/job.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// From cores, GiB and GPUs.
Resources amount(double cores, double gibibytes = 0, double gpus = 0);
Task task(Resources demand, std::int32_t instances = 1, double estimate = 10,
          std::vector<TaskIndex> after = {});
JobPtr job(JobId id, std::vector<Task> tasks);
/// One group for each node.
Cluster cluster(const std::string& name, const std::vector<Resources>& nodes);

/// A model with one hidden layer and seeded random weights. Like an old file, it records no feature set.
Model random_model(const std::string& method, const std::string& network, std::size_t inputs,
                   std::size_t outputs, std::uint64_t seed = 1);

/// The message of the InputError that `action` throws; a test failure if it throws none.
std::string input_error(const std::function<void()>& action);

/// A folder that lasts as long as the test.
class Scratch {
 public:
  [[nodiscard]] std::string path(const std::string& name) const { return folder_.path() / name; }
  /// Returns the path.
  std::string write(const std::string& name, std::string_view text) const;
  /// Every entry in a subfolder, hidden ones too, sorted.
  [[nodiscard]] std::vector<std::string> list(const std::string& name = ".") const;

 private:
  TemporaryFolder folder_;
};

/// The folder that FEDSCHED_TRACES names; empty if it is not set.
std::filesystem::path real_traces();

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest's name
inline void PrintTo(const Resources& resources, std::ostream* out) { *out << describe(resources); }

}  // namespace fedsched
