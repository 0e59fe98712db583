#pragma once

#include "transport/kubernetes/api.hpp"

namespace fedsched::kubernetes {

/// NodeMetrics polls the metrics API, if the cluster has one, for what the nodes really use.
class NodeMetrics {
 public:
  /// The API must outlive it.
  explicit NodeMetrics(Api& api) : api_(api) {}
  NodeMetrics(const NodeMetrics&) = delete;
  NodeMetrics& operator=(const NodeMetrics&) = delete;

  /// Sends the next request if one is due.
  void pump();
  /// The latest usage, by node name.
  [[nodiscard]] const std::map<std::string, Resources>& readings() const { return readings_; }
  /// Why there are no readings; empty if there are some.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  void take(const ClientResponse& reply);

  Api& api_;
  Time due_ = 0;
  std::map<std::string, Resources> readings_;
  std::string problem_ = "the metrics API has not answered yet";
};

}  // namespace fedsched::kubernetes
