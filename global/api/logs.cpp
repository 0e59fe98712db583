// These handlers list and read a job's logs, which are in the clusters of its attempts. A stream is named
// TASK.INSTANCE.TRY, whichever attempt has it.
#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "global/api/api_json.hpp"
#include "global/api/cluster_questions.hpp"
#include "global/api/handlers.hpp"
#include "global/api/parameters.hpp"

namespace fedsched::handlers {
namespace {

std::string with_task(const std::string& stream, TaskIndex task) {
  return fmt::format("{}{}", task, stream.substr(std::min(stream.find('.'), stream.size())));
}

/// Lists the next streams of one cluster's attempts, and takes those that it passes over off `skip`.
std::vector<LogStream> list_in(const ApiContext& context, const std::vector<AttemptRecord>& attempts,
                               std::int64_t& skip) {
  JobQuestion question{0, JobQuestion::Kind::kListLogs, attempts.front().attempt, {}, skip};
  std::map<Attempt, const AttemptRecord*> by_id;
  for (const AttemptRecord& each : attempts) {
    by_id[each.attempt] = &each;
    if (each.attempt != question.attempt) question.more_attempts.push_back(each.attempt);
  }
  JobAnswer answer = ask_cluster(context, attempts.front().cluster, question);
  skip -= std::clamp<std::int64_t>(answer.skipped, 0, skip);
  std::erase_if(answer.streams, [&](const LogStream& stream) { return !by_id.contains(stream.run.attempt); });
  for (LogStream& stream : answer.streams) {
    stream.run.task = by_id.at(stream.run.attempt)->task_in_whole(stream.run.task);
    stream.name = with_task(stream.name, stream.run.task);
  }
  return std::move(answer.streams);
}

/// The logs from the `skip`th on, until there are kLogPage or more.
std::vector<LogStream> page_of_logs(const ApiContext& context, const std::vector<AttemptRecord>& all,
                                    std::int64_t skip) {
  // The clusters come in the order in which they first had the job.
  std::vector<std::vector<AttemptRecord>> by_cluster;
  for (const AttemptRecord& attempt : all) {
    const auto same = std::ranges::find(by_cluster, attempt.cluster,
                                        [](const auto& attempts) { return attempts.front().cluster; });
    (same != by_cluster.end() ? *same : by_cluster.emplace_back()).push_back(attempt);
  }
  std::vector<LogStream> streams;
  for (const std::vector<AttemptRecord>& attempts : by_cluster) {
    const std::vector<LogStream> more = list_in(context, attempts, skip);
    streams.insert(streams.end(), more.begin(), more.end());
    if (std::ssize(streams) >= kLogPage) break;
  }
  return streams;
}

/// Leaves out the attempts in clusters that have been removed, unless those are all.
std::vector<AttemptRecord> attempts_with_logs(const ApiContext& context, JobId id) {
  return context.requests.read([&](const LiveGlobalAgent& agent, Time /*now*/) {
    std::vector<AttemptRecord> attempts = attempts_in(agent.store(), id);
    const auto is_gone = [&](const AttemptRecord& attempt) { return !agent.has_cluster(attempt.cluster); };
    if (!std::ranges::all_of(attempts, is_gone)) std::erase_if(attempts, is_gone);
    return attempts;
  });
}

/// All logs of one instance of the task with this name.
std::vector<LogStream> logs_of_instance(const ApiContext& context, const Job& job,
                                        const std::string& task_name, std::int32_t instance) {
  const auto task = static_cast<TaskIndex>(
      task_name.empty() ? 0 : std::ranges::find(job.tasks, task_name, &Task::name) - job.tasks.begin());
  std::vector<AttemptRecord> attempts = attempts_of(context, job.id);
  std::erase_if(attempts,
                [&](const AttemptRecord& attempt) { return !attempt.may_have(task, instance, kAnyNumber); });
  std::vector<LogStream> streams;
  for (std::int64_t skip = 0;;) {
    const std::vector<LogStream> page = page_of_logs(context, attempts, skip);
    std::ranges::copy_if(page, std::back_inserter(streams), [&](const LogStream& stream) {
      return stream.run.task == task && stream.run.instance == instance;
    });
    if (std::ssize(page) < kLogPage) return streams;
    skip += std::ssize(page);
  }
}

/// Throws Rejection unless the job exists, and the caller may read its output.
JobRecord readable_job(const ApiCall& call) {
  JobRecord job = find_job(call.context, job_id_of(call.request));
  call.require_queue(job.queue, "read the output of jobs in");
  return job;
}

}  // namespace

HttpResponse list_logs(ApiCall& call) {
  const JobRecord job = readable_job(call);
  const JobSpecPtr spec = call.context.requests.read([&](const LiveGlobalAgent& agent, Time /*now*/) {
    if (!agent.find(job.id)) throw no_such_job(job.id);
    return agent.store().spec(job.id);
  });
  const std::int64_t skip = query_number(call.request, "skip", kLargestQueryNumber, 0);
  const auto instance =
      static_cast<std::int32_t>(query_number(call.request, "instance", kMaxJobInstances, -1));
  return {200, streams_json(job, *spec,
                            instance < 0
                                ? page_of_logs(call.context, attempts_with_logs(call.context, job.id), skip)
                                : logs_of_instance(call.context, spec->job, query_text(call.request, "task"),
                                                   instance))};
}

HttpResponse read_log(ApiCall& call) {
  const std::int64_t offset = query_number(call.request, "offset", kLargestQueryNumber, 0);
  const std::vector<AttemptRecord> attempts = attempts_of(call.context, readable_job(call).id);
  const std::string& stream = call.request.path_parameters.at(1);
  const std::vector<std::string> parts = split(stream, ".");
  const auto number = [&](std::size_t i) {
    return static_cast<std::int32_t>(
        std::clamp(i < parts.size() ? to_number(parts[i]).value_or(-1) : -1, -1.0, 1e9));
  };
  const auto task = static_cast<TaskIndex>(number(0));
  const auto latest = std::find_if(attempts.rbegin(), attempts.rend(), [&](const AttemptRecord& attempt) {
    return attempt.may_have(task, number(1), number(2));
  });
  std::string bytes;
  if (latest != attempts.rend()) {
    const JobQuestion question{0, JobQuestion::Kind::kReadLog, latest->attempt,
                               with_task(stream, latest->task_in_attempt(task)), offset};
    bytes = ask_cluster(call.context, latest->cluster, question).bytes;
  }
  return {200, std::move(bytes), "application/octet-stream"};
}

}  // namespace fedsched::handlers
