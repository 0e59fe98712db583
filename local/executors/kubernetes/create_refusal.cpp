#include "local/executors/kubernetes/create_refusal.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "common/kubernetes/pod_spec.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched::kubernetes {
namespace {

/// Parses the list after `label` in a message such as "... requested: cpu=8,pods=1, used: cpu=1,pods=1,
/// limited: cpu=4,pods=9".
std::map<std::string, std::int64_t> amounts_after(const std::string& message, std::string_view label) {
  std::map<std::string, std::int64_t> amounts;
  const std::vector<std::string> words =
      split(message.substr(std::min(message.find(label), message.size())), " ");
  for (const std::string& entry : split(words.size() > 1 ? words[1] : "", ",")) {
    if (const std::vector<std::string> parts = split(entry, "="); parts.size() == 2)
      amounts[parts[0]] = parse_quantity(parts[1], 1000);
  }
  return amounts;
}

/// What a task's pod takes of the resource that a quota calls `name`, in any unit; 0 if that is not known.
double amount_for_quota(const Task& task, std::string_view name) {
  if (name == "pods" || name == "count/pods") return 1;
  for (const std::string_view prefix : {"requests.", "limits."}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  if (name == "cpu") return static_cast<double>(task.demand.cpu);
  if (name == "memory") return static_cast<double>(task.demand.memory);
  return static_cast<double>(name == kGpuResource ? task.demand.gpu : task.demand.named[std::string(name)]);
}

/// How many times as much as the run's own pod its whole gang takes.
double gang_factor(const RunRequest& request, std::string_view name) {
  const Task& own = request.task();
  if (!own.gang) return 1;
  const double amount = amount_for_quota(own, name);
  if (own.gang_name.empty() || amount == 0) return own.instances;
  double total = 0;
  for (const Task& task : request.spec->job.tasks) {
    if (task.gang_name == own.gang_name) total += task.instances * amount_for_quota(task, name);
  }
  return total / amount;
}

CreateRefusal classify_quota(const std::string& message, const RunRequest& request) {
  constexpr double kRounding = 1 + 1e-9;
  try {
    const std::map<std::string, std::int64_t> limits = amounts_after(message, "limited: ");
    for (const auto& [name, asked] : amounts_after(message, "requested: ")) {
      const auto limit = limits.find(name);
      if (limit == limits.end() || static_cast<double>(asked) * gang_factor(request, name) <=
                                       static_cast<double>(limit->second) * kRounding)
        continue;
      return request.task().is_in_gang() ? CreateRefusal::kGangBeyondQuota : CreateRefusal::kPodBeyondQuota;
    }
  } catch (const InputError&) {
    return CreateRefusal::kQuota;
  }
  return CreateRefusal::kQuota;
}

}  // namespace

bool denies_all_pods(const ClientResponse& reply) {
  return reply.status == 404 || (reply.status == 403 && (says(reply.body, "cannot create resource") ||
                                                         says(reply.body, "is being terminated")));
}

CreateRefusal classify_refusal(const ClientResponse& reply, const RunRequest& request) {
  const std::string why = describe_failure(reply);
  if (denies_all_pods(reply)) return CreateRefusal::kAccess;
  if (reply.status == 400 || reply.status == 413 || reply.status == 422) return CreateRefusal::kInvalid;
  if (reply.status != 403) return CreateRefusal::kTransient;
  if (says(why, "exceeded quota") || says(why, "status unknown for quota"))
    return classify_quota(why, request);
  if (says(why, "no PriorityClass with name")) return CreateRefusal::kMissingPriorityClass;
  const bool is_missing =
      says(why, "error looking up service account") || (says(why, "RuntimeClass") && says(why, "not found"));
  return is_missing ? CreateRefusal::kMissing : CreateRefusal::kInvalid;
}

}  // namespace fedsched::kubernetes
