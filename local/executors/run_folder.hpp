#pragma once

#include <filesystem>

#include "local/executors/executor.hpp"

namespace fedsched {

/// A RunFolder names and reads the files of a cluster's runs: JOB.ATTEMPT/TASK.INSTANCE.TRY with an
/// extension. A run may have further logs, each with one more number. No path holds a name that a user chose.
class RunFolder {
 public:
  explicit RunFolder(std::filesystem::path root) : root_(std::move(root)) {}

  [[nodiscard]] std::filesystem::path of(const Attempt& attempt) const;
  [[nodiscard]] std::filesystem::path file(const RunId& run, const char* extension) const;

  // These two implement the Executor methods of the same names.
  [[nodiscard]] LogPage logs(const Attempt& attempt, std::int64_t skip) const;
  [[nodiscard]] std::string read_log(const Attempt& attempt, const std::string& stream,
                                     std::int64_t offset) const;
  /// Deletes the folders of attempts that are not `in_use` and whose last run ended longer ago than `age`.
  void delete_old_logs(Time age, const std::function<bool(const Attempt&)>& in_use) const;

 private:
  std::filesystem::path root_;
};

}  // namespace fedsched
