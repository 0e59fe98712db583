#pragma once

#include "local/executors/kubernetes/api.hpp"

namespace fedsched::kubernetes {

/// What the nodes really use, from the metrics API if the cluster has it.
class NodeMetrics {
 public:
  /// The API must outlive it.
  explicit NodeMetrics(Api& api) : api_(api) {}
  NodeMetrics(const NodeMetrics&) = delete;
  NodeMetrics& operator=(const NodeMetrics&) = delete;

  /// Asks again if that is due.
  void pump();
  /// By node.
  [[nodiscard]] const std::map<std::string, Resources>& readings() const { return readings_; }
  /// Why there are none; empty if there are.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  void take(const ClientResponse& reply);

  Api& api_;
  Time due_ = 0;
  std::map<std::string, Resources> readings_;
  std::string problem_ = "the metrics API has not answered yet";
};

}  // namespace fedsched::kubernetes
