#include "global/api/cluster_questions.hpp"

#include <fmt/format.h>

#include <future>

#include "common/base/text.hpp"

namespace fedsched {

JobRecord find_job(const ApiContext& context, JobId id) {
  const std::optional<JobRecord> job =
      context.requests.read([&](const LiveGlobalAgent& agent, Time /*now*/) { return agent.find(id); });
  if (!job) throw no_such_job(id);
  return *job;
}

std::vector<AttemptRecord> attempts_in(const JobStore& store, JobId id) {
  const std::optional<JobRecord> job = store.find(id);
  if (!job) throw no_such_job(id);
  std::vector<AttemptRecord> attempts = store.attempts().of(id);
  const JobSpecPtr spec = store.spec(id);
  if (spec->job.split || job->cluster.empty()) return attempts;
  // The job's own record has its latest attempt.
  InstanceRanges instances = store.attempts().undone(id);
  if (instances.empty()) instances = all_instances(spec->job.tasks);
  if (attempts.empty() || attempts.back().attempt.number != job->attempt)
    attempts.push_back(
        {{id, job->attempt}, job->cluster, std::move(instances), true, !has_ended(job->state)});
  return attempts;
}

std::vector<AttemptRecord> attempts_of(const ApiContext& context, JobId id) {
  return context.requests.read(
      [&](const LiveGlobalAgent& agent, Time /*now*/) { return attempts_in(agent.store(), id); });
}

PendingAnswer::PendingAnswer(LiveGlobalAgent& agent, const std::string& cluster, const JobQuestion& question)
    : deadline_(std::chrono::steady_clock::now() + std::chrono::seconds(3)) {
  const auto promise = std::make_shared<std::promise<std::optional<JobAnswer>>>();
  future_ = promise->get_future();
  agent.ask(cluster, question,
            [promise](std::optional<JobAnswer> answer) { promise->set_value(std::move(answer)); });
}

std::optional<JobAnswer> PendingAnswer::take() {
  return future_.valid() && future_.wait_until(deadline_) == std::future_status::ready ? future_.get()
                                                                                       : std::nullopt;
}

JobAnswer ask_cluster(const ApiContext& context, const std::string& cluster, const JobQuestion& question) {
  std::optional<JobAnswer> answer =
      context.requests
          .read([&](LiveGlobalAgent& agent, Time /*now*/) { return PendingAnswer(agent, cluster, question); })
          .take();
  if (!answer)
    throw Rejection(Rejection::Kind::kUnavailable,
                    fmt::format("cluster {} is silent; try again once it is back", quote(cluster)));
  return std::move(*answer);
}

}  // namespace fedsched
