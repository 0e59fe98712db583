#include "common/parse/kubernetes_settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/kubernetes/pod_spec.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

bool parse_scheduler(std::string_view text) {
  if (text != "fedsched" && text != "kubernetes")
    throw InputError(unknown_word("scheduler", text, {"fedsched", "kubernetes"}));
  return text == "kubernetes";
}

}  // namespace

std::optional<KubernetesCluster> read_kubernetes(const Document& entry) {
  if (!entry.find("kubeconfig") && !entry.find("context")) {
    if (!entry.find("nodes"))
      throw entry.error("'nodes' is missing; add it, or a 'kubeconfig' for a Kubernetes cluster");
    for (const std::string& key : entry.keys()) {
      if (key != "name" && key != "nodes")
        throw entry.error(
            fmt::format("{} is for a Kubernetes cluster; remove it, or add a 'kubeconfig'", quote(key)));
    }
    return std::nullopt;
  }
  KubernetesCluster cluster;
  if (const auto file = entry.find("kubeconfig")) cluster.kubeconfig = file->text();
  if (const auto context = entry.find("context")) cluster.context = context->text();
  if (const auto space = entry.find("namespace"))
    cluster.kube_namespace = space->read(kubernetes::parse_namespace);
  for (const Document& space : entry.items_at({"namespaces"}))
    cluster.namespaces.push_back(space.read(kubernetes::parse_namespace));
  if (cluster.kube_namespace.empty() && !cluster.namespaces.empty())
    cluster.kube_namespace = cluster.namespaces.front();
  if (const auto image = entry.find("image")) cluster.image = image->text();
  if (const auto scheduler = entry.find("scheduler"))
    cluster.places_itself = scheduler->read(parse_scheduler);
  if (const auto timeout = entry.find("start_timeout"))
    cluster.start_timeout = timeout->read(parse_time_or_never);
  return cluster;
}

std::string format_kubernetes(const KubernetesCluster& cluster) {
  const bool usual_timeout = cluster.start_timeout == KubernetesCluster().start_timeout;
  const std::vector<std::pair<const char*, std::string>> values = {
      {"kubeconfig", cluster.kubeconfig},
      {"context", cluster.context},
      {"namespace", cluster.kube_namespace},
      {"image", cluster.image},
      {"scheduler", cluster.places_itself ? "kubernetes" : ""},
      {"start_timeout", usual_timeout ? "" : format_time_or_never(cluster.start_timeout)}};
  std::string text;
  for (const auto& [key, value] : values) {
    if (!value.empty()) text += fmt::format("    {}: {}\n", key, yaml_scalar(value));
  }
  std::vector<std::string> names = cluster.namespaces;
  std::ranges::transform(names, names.begin(), yaml_scalar);
  if (!names.empty()) text += "    namespaces: [" + join(names, ", ") + "]\n";
  return text;
}

HubSettings read_hub(const Document& entry, const Rules& rules) {
  entry.allow_keys({"kubeconfig", "context", "namespaces"});
  HubSettings hub{entry.text_at({"kubeconfig"}), entry.text_at({"context"}), {}};
  if (hub.kubeconfig.empty() && hub.context.empty())
    throw entry.error("the hub needs a 'kubeconfig'; add one");
  const Document namespaces = entry.at("namespaces");
  for (const std::string& name : namespaces.keys()) {
    const std::string queue = namespaces.at(name).text();
    hub.queues[namespaces.read(name, kubernetes::parse_namespace)] = queue;
    if (rules.strict_queues && queue != kDefaultQueue &&
        std::ranges::count(rules.queues, queue, &QueueSpec::name) == 0)
      throw namespaces.at(name).error(fmt::format("there is no queue {}; add it to `queues`", quote(queue)));
  }
  if (hub.queues.empty()) throw namespaces.error("the hub has no namespaces; write them as NAMESPACE: QUEUE");
  return hub;
}

std::string format_hub(const HubSettings& hub) {
  std::string text = "hub:\n";
  if (!hub.kubeconfig.empty()) text += "  kubeconfig: " + yaml_scalar(hub.kubeconfig) + "\n";
  if (!hub.context.empty()) text += "  context: " + yaml_scalar(hub.context) + "\n";
  text += "  namespaces:\n";
  for (const auto& [name, queue] : hub.queues)
    text += fmt::format("    {}: {}\n", yaml_scalar(name), yaml_scalar(queue));
  return text;
}

}  // namespace fedsched
