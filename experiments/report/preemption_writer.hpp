#pragma once

#include "common/base/files.hpp"
#include "experiments/replay/case.hpp"
#include "experiments/replay/replay_log.hpp"

namespace fedsched {

/// A PreemptionWriter writes `preemptions.csv`, with a row for each instance that was stopped for another
/// job.
class PreemptionWriter {
 public:
  /// Both arguments must outlive the writer.
  PreemptionWriter(const Case& input, PendingFile& file);

  void add(const ReplayLog& log);

 private:
  const Case& input_;
  PendingFile& file_;
  /// By cluster.
  std::vector<std::vector<std::string>> node_names_;
};

}  // namespace fedsched
