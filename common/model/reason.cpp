#include "common/model/reason.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/model/elastic.hpp"
#include "common/model/frontier.hpp"
#include "common/model/gang.hpp"
#include "common/model/preemption.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

/// Describes each amount in `shown` that is less than the same resource in `more`.
std::vector<std::string> amounts_below(const Resources& shown, const Resources& more) {
  std::vector<std::string> amounts;
  if (more.cpu > shown.cpu) amounts.push_back("cpu " + format_milli(shown.cpu));
  if (more.memory > shown.memory) amounts.push_back("memory " + format_memory(shown.memory));
  if (more.gpu > shown.gpu) amounts.push_back("gpu " + format_milli(shown.gpu));
  for (const auto& [name, amount] : more.named.entries()) {
    if (amount > shown.named[name]) amounts.push_back(name + " " + format_whole(shown.named[name]));
  }
  return amounts;
}

std::string describe_instances(const Task& task, const std::string& count) {
  Selector selector = task.selector;
  allow_elastic_nodes(selector);
  return fmt::format(
      "task {} needs {}{}{}{}", quote(task.name), count, describe(task.demand),
      selector.empty() ? "" : " on nodes with " + printable(format_selector(selector)),
      is_kept_on_fixed_nodes(task) ? " (fixed nodes only, until its queue's burst_after)" : "");
}

}  // namespace

std::string describe_need(const Unit& unit) {
  constexpr std::size_t kMostListed = 3;
  if (!unit.has_several_tasks())
    return describe_instances(unit.task(),
                              unit.is_gang() ? counted(unit.instances(), "instance") + " at once of " : "");
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min(unit.parts.size(), kMostListed); ++i)
    parts.push_back(describe_instances(*unit.parts[i].task, with_commas(unit.parts[i].count) + " of "));
  if (unit.parts.size() > kMostListed) parts.emplace_back("...");
  return fmt::format("gang {} needs {} at once ({})", quote(unit.task().gang_name),
                     counted(unit.instances(), "instance"), join(parts, "; "));
}

std::string describe(const PreemptionCause& cause) {
  return fmt::format("for job {}, {}", quote(cause.name),
                     cause.reclaims
                         ? fmt::format("whose queue {} is within its guarantee", quote(cause.queue))
                         : "which has a higher priority");
}

std::string describe_shortage(const Resources& demand, const Frontier& rooms) {
  const std::vector<std::string> limits = amounts_below(rooms.most(), demand);
  return limits.empty() ? "no node has all of that at once" : "no node has more than " + join(limits, " or ");
}

std::string describe_quota(const Resources& quota) {
  Resources unlimited = kNoQuota;
  unlimited.named = quota.named.with({}, [](std::int64_t, std::int64_t) { return kUnlimited; });
  return join(amounts_below(quota, unlimited), ", ");
}

std::optional<Reason> explain_unready(const Task& task, const std::vector<std::string>& parents, Time now) {
  if (!parents.empty())
    return Reason{wait_code::kAfter,
                  {},
                  fmt::format("task {} comes after {}{}", quote(task.name), quote(parents.front()),
                              parents.size() > 1 ? fmt::format(" and {} more", parents.size() - 1) : "")};
  if (task.not_before <= now) return std::nullopt;
  return Reason{wait_code::kSubmit,
                {},
                fmt::format("task {} is submitted in {}", quote(task.name),
                            describe_seconds(to_seconds(task.not_before - now)))};
}

std::string describe_firm_limit(const std::string& queue) {
  return fmt::format(
      "queue {} has no more room for work that is not preemptible, or has been preempted too often: the rest "
      "is guaranteed to "
      "other queues, and is lent only to preemptible jobs",
      quote(queue));
}

const char* shortage_rule(const Unit& unit, bool other_nodes_have_room) {
  if (unit.is_gang()) return wait_code::kGang;
  if (other_nodes_have_room && is_kept_on_fixed_nodes(unit.task())) return wait_code::kBurstAfter;
  return other_nodes_have_room && std::ranges::any_of(unit.task().selector, &LabelRule::picks_nodes)
             ? wait_code::kLabels
             : wait_code::kResources;
}

void add_who_goes_first(Reason& reason, const CompetingJob& first, const CompetingJob& own) {
  if (first.job.priority > own.job.priority) {
    reason.rule = wait_code::kPriority;
    reason.text += fmt::format("; job {} goes first, with priority {} against {}", quote(first.job.name),
                               first.job.priority, own.job.priority);
  } else if (first.job.queue != own.job.queue) {
    reason.rule = wait_code::kFairShare;
    reason.text += fmt::format(
        "; queue {} goes first, with {:.1f}% of the federation for each unit of weight against {:.1f}%",
        quote(first.job.queue), 100 * first.weighted_share, 100 * own.weighted_share);
  } else {
    reason.text += fmt::format("; the order puts job {} first", quote(first.job.name));
  }
}

}  // namespace fedsched
