// These handlers list the clusters, and drain, evict, resume or remove one.
#include "global/api/api_json.hpp"
#include "global/api/handlers.hpp"

namespace fedsched::handlers {
namespace {

HttpResponse set_cluster_mode(ApiCall& call, ClusterMode mode) {
  call.context.requests.call(CallKind::kChange, [&](LiveGlobalAgent& agent, Time /*now*/) {
    agent.set_mode(call.request.path_parameters.at(0), mode);
  });
  return list_clusters(call);
}

}  // namespace

HttpResponse list_clusters(ApiCall& call) { return {200, clusters_json(overview_of(call))}; }

HttpResponse drain_cluster(ApiCall& call) { return set_cluster_mode(call, ClusterMode::kDraining); }

HttpResponse evict_cluster(ApiCall& call) { return set_cluster_mode(call, ClusterMode::kEvicted); }

HttpResponse resume_cluster(ApiCall& call) { return set_cluster_mode(call, ClusterMode::kActive); }

HttpResponse remove_cluster(ApiCall& call) {
  const std::string& name = call.request.path_parameters.at(0);
  // An agent that has just been stopped is not missed at once.
  call.context.requests.wait_until(
      [&](const LiveGlobalAgent& agent, Time now) { return !agent.is_alive(now, name); });
  std::vector<JobId> failed;
  change_and_await_clusters(
      call, [&](LiveGlobalAgent& agent, Time now) { failed = agent.remove_cluster(now, name); });
  call.audited = {{"failed_jobs", failed.size()}};
  return {200, removal_json(overview_of(call), failed)};
}

}  // namespace fedsched::handlers
