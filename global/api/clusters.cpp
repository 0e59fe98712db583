// These handlers list the clusters, and drain, evict or resume one.
#include "global/api/api_json.hpp"
#include "global/api/handlers.hpp"

namespace fedsched::handlers {
namespace {

HttpResponse set_cluster_mode(const ApiContext& context, const HttpRequest& request, ClusterMode mode) {
  context.requests.call(CallKind::kChange, [&](LiveGlobalAgent& agent, Time /*now*/) {
    agent.set_mode(request.path_parameters.at(0), mode);
  });
  return list_clusters(context, request);
}

}  // namespace

HttpResponse list_clusters(const ApiContext& context, const HttpRequest& /*request*/) {
  const FederationStatus overview =
      context.requests.read([](const LiveGlobalAgent& agent, Time now) { return agent.overview(now); });
  return {200, clusters_json(overview)};
}

HttpResponse drain_cluster(const ApiContext& context, const HttpRequest& request) {
  return set_cluster_mode(context, request, ClusterMode::kDraining);
}

HttpResponse evict_cluster(const ApiContext& context, const HttpRequest& request) {
  return set_cluster_mode(context, request, ClusterMode::kEvicted);
}

HttpResponse resume_cluster(const ApiContext& context, const HttpRequest& request) {
  return set_cluster_mode(context, request, ClusterMode::kActive);
}

}  // namespace fedsched::handlers
