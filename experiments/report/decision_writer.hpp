#pragma once

#include <string>
#include <vector>

#include "common/base/files.hpp"
#include "experiments/replay/replay_log.hpp"

namespace fedsched {

/// A DecisionWriter streams a replay's log into `decisions.csv`: a row for each instance that `ppo` chose a
/// node for, with the scores and their source.
class DecisionWriter {
 public:
  /// Both arguments must outlive the writer.
  DecisionWriter(const Federation& federation, PendingFile& file);

  void add(const ReplayLog& log);

 private:
  const Federation& federation_;
  PendingFile& file_;
  std::vector<std::vector<std::string>> node_names_;
};

}  // namespace fedsched
