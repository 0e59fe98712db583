#include "global/api/cluster_questions.hpp"

#include <fmt/format.h>

#include <future>

#include "common/base/text.hpp"

namespace fedsched {

JobRecord find_job(const ApiContext& context, JobId id) {
  const std::optional<JobRecord> job =
      context.requests.read([&](const LiveGlobalAgent& agent, Time /*now*/) { return agent.find(id); });
  if (!job) throw Rejection(Rejection::Kind::kUnknown, fmt::format("there is no job {}", id));
  return *job;
}

std::vector<AttemptRecord> attempts_of(const ApiContext& context, JobId id) {
  return context.requests.read([&](const LiveGlobalAgent& agent, Time /*now*/) {
    const JobStore& store = agent.store();
    std::vector<AttemptRecord> attempts = store.attempts().of(id);
    const JobRecord job = store.find(id).value_or(JobRecord());
    const JobSpecPtr spec = store.spec(id);
    if (spec->job.split || job.cluster.empty()) return attempts;
    // The job's own record has its latest attempt.
    InstanceRanges instances = store.attempts().undone(id);
    if (instances.empty()) instances = all_instances(spec->job.tasks);
    if (attempts.empty() || attempts.back().attempt.number != job.attempt)
      attempts.push_back({{id, job.attempt}, job.cluster, std::move(instances), true, !has_ended(job.state)});
    return attempts;
  });
}

JobAnswer ask_cluster(const ApiContext& context, const std::string& cluster, const JobQuestion& question) {
  const auto promise = std::make_shared<std::promise<std::optional<JobAnswer>>>();
  std::future<std::optional<JobAnswer>> future = promise->get_future();
  context.requests.call(RequestQueue::Call::Kind::kRead, [&](LiveGlobalAgent& agent, Time /*now*/) {
    agent.ask(cluster, question,
              [promise](std::optional<JobAnswer> answer) { promise->set_value(std::move(answer)); });
  });
  std::optional<JobAnswer> answer =
      future.wait_for(std::chrono::seconds(3)) == std::future_status::ready ? future.get() : std::nullopt;
  if (!answer)
    throw Rejection(Rejection::Kind::kUnavailable,
                    fmt::format("cluster {} is silent; try again once it is back", quote(cluster)));
  return std::move(*answer);
}

}  // namespace fedsched
