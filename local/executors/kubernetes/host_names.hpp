#pragma once

#include <map>
#include <optional>
#include <string>

#include "local/executors/kubernetes/pod_manifest.hpp"

namespace fedsched::kubernetes {

/// HostNames keeps two jobs from having pods with the same DNS names at once. Kubernetes refuses a second
/// JobSet of one name, but here a file may be submitted twice, and its workers would find each other's
/// master.
class HostNames {
 public:
  /// Gives the names of the run's task to its job, or returns the other job that has them.
  std::optional<JobId> claim(const PodPlan& plan);
  void release(const RunId& run);

 private:
  struct Holder {
    JobId job = 0;
    std::size_t runs = 0;
  };

  /// By namespace, subdomain and task.
  std::map<std::string, Holder> holders_;
  std::map<RunId, std::string> claims_;
};

}  // namespace fedsched::kubernetes
