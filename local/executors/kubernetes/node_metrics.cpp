#include "local/executors/kubernetes/node_metrics.hpp"

#include "common/kubernetes/pod_spec.hpp"

namespace fedsched::kubernetes {

void NodeMetrics::pump() {
  if (api_.now() < due_ || !api_.ready()) return;
  due_ = kNever;
  api_.send({"GET", "/apis/metrics.k8s.io/v1beta1/nodes"},
            [this](const ClientResponse& reply) { take(reply); });
}

void NodeMetrics::take(const ClientResponse& reply) {
  // The usual metrics server has new figures as often.
  due_ = api_.now() + (15 * kSecond);
  readings_.clear();
  try {
    if (!reply.ok()) throw InputError(describe_failure(reply));
    for (const Document& item : Document::parse_json(reply.body, "its answer").items_at({"items"}))
      readings_[item.text_at({"metadata", "name"})] = resources_in(item.at("usage"));
    problem_ = readings_.empty() ? "the metrics API lists no node" : "";
  } catch (const InputError& failure) {
    readings_.clear();
    problem_ = reply.status == 404 ? "it has no metrics API"
                                   : std::string("the metrics API cannot be read: ") + failure.what();
  }
}

}  // namespace fedsched::kubernetes
