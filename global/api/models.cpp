// This handler replaces a model of the running policy, for `fedsched reload`.
#include "global/api/handlers.hpp"

namespace fedsched::handlers {

HttpResponse put_model(ApiCall& call) {
  constexpr std::size_t kMaxModelBytes = std::size_t{4} << 20;
  if (call.request.body.size() > kMaxModelBytes) return error_response(413, "a model has at most 4 MiB");
  call.context.requests.call(CallKind::kChange, [&](LiveGlobalAgent& agent, Time now) {
    std::vector<Hello> clusters;
    for (const ClusterOverview& cluster : agent.overview(now).clusters)
      clusters.push_back(cluster.record.hello);
    agent.set_policy(call.context.load_model(agent.policy(), call.request.path_parameters.at(0),
                                             call.request.body, clusters));
  });
  return {200, "{}\n"};
}

}  // namespace fedsched::handlers
