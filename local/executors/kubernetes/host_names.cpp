#include "local/executors/kubernetes/host_names.hpp"

#include <fmt/format.h>

#include "common/model/pieces.hpp"

namespace fedsched::kubernetes {

std::optional<JobId> HostNames::claim(const PodPlan& plan) {
  const RunRequest& request = plan.request;
  if (!request.program().indexed || claims_.contains(request.id)) return std::nullopt;
  const std::string subdomain = subdomain_of(request.program());
  if (subdomain.empty()) return std::nullopt;
  const JobId job = whole_of(request.id.attempt.job);
  const std::string names = fmt::format("{}/{}/{}", plan.kube_namespace, subdomain, request.task().name);
  Holder& holder = holders_.try_emplace(names, Holder{job}).first->second;
  if (holder.job != job) return holder.job;
  ++holder.runs;
  claims_[request.id] = names;
  return std::nullopt;
}

void HostNames::release(const RunId& run) {
  const auto claim = claims_.extract(run);
  if (claim && --holders_.at(claim.mapped()).runs == 0) holders_.erase(claim.mapped());
}

}  // namespace fedsched::kubernetes
