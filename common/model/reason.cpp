#include "common/model/reason.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/model/frontier.hpp"
#include "common/model/job.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

/// Describes each amount in `shown` that is less than the same resource in `more`.
std::vector<std::string> amounts_below(const Resources& shown, const Resources& more) {
  std::vector<std::string> amounts;
  if (more.cpu > shown.cpu) amounts.push_back("cpu " + format_milli(shown.cpu));
  if (more.memory > shown.memory) amounts.push_back("memory " + format_memory(shown.memory));
  if (more.gpu > shown.gpu) amounts.push_back("gpu " + format_milli(shown.gpu));
  return amounts;
}

}  // namespace

std::string describe_need(const Task& task, std::int32_t instances) {
  return fmt::format(
      "task {} needs {}{}{}", quote(task.name),
      instances > 1 ? counted(instances, "instance") + " at once of " : "", describe(task.demand),
      task.selector.empty() ? "" : " on nodes with " + printable(format_selector(task.selector)));
}

std::string describe_shortage(const Resources& demand, const Frontier& rooms) {
  const std::vector<std::string> limits = amounts_below(rooms.most(), demand);
  return limits.empty() ? "no node has all of that at once" : "no node has more than " + join(limits, " or ");
}

std::string describe_quota(const Resources& quota) { return join(amounts_below(quota, kNoQuota), ", "); }

const char* shortage_rule(const Task& task, bool other_nodes_have_room) {
  if (task.unit() > 1) return wait_code::kGang;
  return other_nodes_have_room && std::ranges::any_of(task.selector, &LabelRule::picks_nodes)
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
