#include "global/api/plain_reasons.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

/// Such as "2 cores, 4 GiB of memory and 1 GPU".
std::string plain_amounts(const Resources& demand) {
  std::vector<std::string> parts;
  if (demand.cpu > 0) parts.push_back(format_milli(demand.cpu) + (demand.cpu == kCore ? " core" : " cores"));
  if (const bool is_large = demand.memory >= kGibibyte; demand.memory > 0)
    parts.push_back(fmt::format(
        "{:.4g} {} of memory",
        static_cast<double>(demand.memory) / static_cast<double>(is_large ? kGibibyte : kMebibyte),
        is_large ? "GiB" : "MiB"));
  if (demand.gpu > 0) parts.push_back(format_milli(demand.gpu) + (demand.gpu == kDevice ? " GPU" : " GPUs"));
  for (const auto& [name, amount] : demand.named.entries())
    parts.push_back(format_whole(amount) + " of " + printable(name));
  if (parts.size() < 2) return parts.empty() ? "a place on a node" : parts.front();
  return join({parts.begin(), parts.end() - 1}, ", ") + " and " + parts.back();
}

/// What the task needs that the reason is about.
std::string plain_need(const Reason& reason, const Job& job) {
  const auto named = std::ranges::find_if(
      job.tasks, [&](const Task& task) { return reason.text.starts_with("task " + quote(task.name) + " "); });
  return named != job.tasks.end() ? plain_amounts(named->demand) : "room";
}

}  // namespace

std::string plain_reason(const Reason& reason, const Job& job) {
  // {0} is what it needs, and {1} its queue.
  static const std::map<std::string, const char*> sentences = {
      {wait_code::kAfter, "Its next task waits for an earlier one to end."},
      {wait_code::kResources, "It needs {0}, and no node has that much free."},
      {wait_code::kGang, "Its instances must all start at once, and there is not yet room for all of them."},
      {wait_code::kLabels, "It needs {0}, and none of the nodes that it may use has that much free."},
      {wait_code::kBurstAfter,
       "The fixed nodes are full, and it has not yet waited long enough to use elastic ones."},
      {wait_code::kQuota, "Queue {1} has used up its quota, so it waits for that queue's other jobs to end."},
      {wait_code::kGuarantee,
       "It needs {0}, and queue {1} has no more room for jobs that cannot be preempted."},
      {wait_code::kPriority,
       "It needs {0}, and a job with a higher priority gets the next room that comes free."},
      {wait_code::kFairShare, "It needs {0}, and a queue that has had less of its share goes first."},
      {wait_code::kReservation, "The free room is being kept for another job, which this one would delay."},
      {wait_code::kPolicy, "The policy is holding it back for a better place or time."}};
  if (const auto sentence = sentences.find(reason.rule); sentence != sentences.end())
    return fmt::format(fmt::runtime(sentence->second), plain_need(reason, job), quote(job.queue));
  if (reason.rule == wait_code::kBacklog && !reason.cluster.empty())
    return fmt::format("It is in line behind other work in cluster {}.", quote(reason.cluster));
  // The other reasons' texts are plain already.
  std::string text = reason.text + ".";
  text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  return text;
}

}  // namespace fedsched
