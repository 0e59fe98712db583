#pragma once

#include <deque>
#include <filesystem>

#include "common/base/files.hpp"
#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// A run's files. They are opened before the run, so that a bad place fails early, and take their names
/// together after it, so that a run which fails leaves earlier results as they were.
class OutputFolder {
 public:
  /// Also adds the report, and the federations that were sized.
  OutputFolder(std::filesystem::path path, const Comparison& comparison, const Suite& suite);

  PendingFile& add(const std::string& name);
  /// For files that are too many to hold open or to list. They are written on delivery.
  void add_models(std::map<std::string, std::string> files) { models_ = std::move(files); }
  /// Has an earlier run's file removed on delivery, since it would not match the new ones. A file with
  /// another `beginning` is the user's, and stays, as does an input.
  void remove_on_commit(const std::string& name, std::string_view beginning);
  /// Writes the report, commits every file, and prints the results and where they are.
  void commit(const Comparison& comparison);

 private:
  /// Where a file goes. Throws InputError if that is one of the inputs.
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const;

  std::filesystem::path path_;
  std::vector<std::filesystem::path> inputs_;
  std::deque<PendingFile> files_;
  std::vector<std::string> names_;
  std::map<std::string, std::string> models_;
  std::vector<std::filesystem::path> stale_;
};

}  // namespace fedsched
