#pragma once

#include <map>

#include "traces/formats/kubernetes/record.hpp"
#include "traces/text/text_reader.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// A KubernetesHistory makes one workload of lists of pods, Jobs and Kueue's Workloads, from any number of
/// clusters and days. An object counts once however many lists have it, and so does a job that several kinds
/// of object describe.
class KubernetesHistory {
 public:
  /// Throws InputError.
  void read(TextReader& text);
  /// The workload starts at time 0.
  Workload finish();

 private:
  void add(KubernetesRecord record);
  /// `records` are those of one job.
  void add_job(std::vector<const KubernetesRecord*> records);

  Workload workload_;
  std::vector<KubernetesRecord> records_;
  /// Positions in `records_`, by identity.
  std::map<std::string, std::size_t> positions_;
  bool drops_hosts_ = false;
  bool lacks_pods_ = false;
};

}  // namespace fedsched
