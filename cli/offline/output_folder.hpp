#pragma once

#include <deque>
#include <filesystem>

#include "common/base/files.hpp"
#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// An OutputFolder holds the files that a run writes under `--out`. They are opened before the run, so that a
/// bad path fails early, and get their final names together after it, so that a failed run leaves earlier
/// results as they were.
class OutputFolder {
 public:
  /// Also adds the report, and the federations that were sized.
  OutputFolder(std::filesystem::path path, const Comparison& comparison, const Suite& suite);

  PendingFile& add(const std::string& name);
  /// Adds model files, which are too many to hold open or to list. `commit` writes them.
  void add_models(std::map<std::string, std::string> files) { models_ = std::move(files); }
  /// Has `commit` remove an earlier run's file, which would not match the new ones. A file that does not
  /// start with `beginning` is the user's, and stays, as does an input.
  void remove_on_commit(const std::string& name, std::string_view beginning);
  /// Writes the report, commits every file, and prints the results and where they are.
  void commit(const Comparison& comparison);

 private:
  /// Returns the path of an output file. Throws InputError if that is one of the inputs.
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const;

  std::filesystem::path path_;
  std::vector<std::filesystem::path> inputs_;
  std::deque<PendingFile> files_;
  std::vector<std::string> names_;
  std::map<std::string, std::string> models_;
  std::vector<std::filesystem::path> stale_;
};

}  // namespace fedsched
