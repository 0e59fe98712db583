// These handlers list, show, cancel and explain jobs, and read their logs.
#include <fmt/format.h>

#include "common/base/text.hpp"
#include "global/api/api_json.hpp"
#include "global/api/handlers.hpp"
#include "global/api/parameters.hpp"

namespace fedsched::handlers {
namespace {

JobRecord find_job(const ApiContext& context, JobId id) {
  const std::optional<JobRecord> job = context.requests.read(
      [&](const LiveGlobalAgent& agent, Time /*now*/) { return agent.store().find(id); });
  if (!job) throw Rejection(Rejection::Kind::kUnknown, fmt::format("there is no job {}", id));
  return *job;
}

/// Asks the job's local agent. The answer is empty for a job at no cluster. Throws Rejection if the cluster
/// is silent.
JobAnswer ask_cluster(const ApiContext& context, const JobRecord& job, JobQuestion question) {
  if (job.cluster.empty()) return {};
  question.attempt = {job.id, job.attempt};
  const auto promise = std::make_shared<std::promise<std::optional<JobAnswer>>>();
  std::future<std::optional<JobAnswer>> future = promise->get_future();
  context.requests.call(CallKind::kRead, [&](LiveGlobalAgent& agent, Time /*now*/) {
    agent.ask(job.cluster, question,
              [promise](std::optional<JobAnswer> answer) { promise->set_value(std::move(answer)); });
  });
  std::optional<JobAnswer> answer =
      future.wait_for(std::chrono::seconds(3)) == std::future_status::ready ? future.get() : std::nullopt;
  if (!answer)
    throw Rejection(Rejection::Kind::kUnavailable,
                    fmt::format("cluster {} is silent; try again once it is back", quote(job.cluster)));
  return std::move(*answer);
}

}  // namespace

HttpResponse list_jobs(const ApiContext& context, const HttpRequest& request) {
  const JobPage page = context.requests.read(
      [&](const LiveGlobalAgent& agent, Time /*now*/) { return read_page(agent, request); });
  return {200, page_json(page)};
}

HttpResponse show_job(const ApiContext& context, const HttpRequest& request) {
  return {200, job_json(find_job(context, job_id_of(request)))};
}

HttpResponse cancel_job(const ApiContext& context, const HttpRequest& request) {
  context.requests.call(CallKind::kChange, [id = job_id_of(request)](LiveGlobalAgent& agent, Time now) {
    agent.cancel(now, id);
  });
  return show_job(context, request);
}

HttpResponse explain_job(const ApiContext& context, const HttpRequest& request) {
  const JobId id = find_job(context, job_id_of(request)).id;
  Explanation result =
      context.requests.read([&](LiveGlobalAgent& agent, Time now) { return agent.explain(now, id); });
  if (!has_ended(result.job.state) && !result.reason) {
    JobAnswer answer = ask_cluster(context, result.job, {});
    result.reason = std::move(answer.reason);
    result.runs = std::move(answer.runs);
  }
  return {200, explanation_json(result)};
}

HttpResponse list_logs(const ApiContext& context, const HttpRequest& request) {
  const JobRecord job = find_job(context, job_id_of(request));
  const JobSpecPtr spec = context.requests.read(
      [&](const LiveGlobalAgent& agent, Time /*now*/) { return agent.store().spec(job.id); });
  const std::int64_t skip = query_number(request, "skip", kLargestQueryNumber, 0);
  return {200,
          streams_json(job, *spec,
                       ask_cluster(context, job, {0, JobQuestion::Kind::kListLogs, {}, {}, skip}).streams)};
}

HttpResponse read_log(const ApiContext& context, const HttpRequest& request) {
  const std::int64_t offset = query_number(request, "offset", kLargestQueryNumber, 0);
  const JobRecord job = find_job(context, job_id_of(request));
  const JobQuestion question{0, JobQuestion::Kind::kReadLog, {}, request.path_parameters.at(1), offset};
  return {200, ask_cluster(context, job, question).bytes, "application/octet-stream"};
}

}  // namespace fedsched::handlers
