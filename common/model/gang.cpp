#include "common/model/gang.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/model/job.hpp"
#include "common/model/rules.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {

std::int64_t Unit::instances() const {
  std::int64_t total = 0;
  for (const Part& part : parts) total += part.count;
  return total;
}

Resources Unit::demand() const {
  Resources total;
  for (const Part& part : parts) total += part.task->demand * part.count;
  return total;
}

std::uint32_t Unit::kind() const {
  if (is_plain()) return 0;
  std::string text;
  for (const auto& [task, count] : parts) {
    text += std::to_string(count) + " " + format_selector(task->selector);
    if (has_several_tasks()) text += describe(task->demand) + ";";
  }
  return static_cast<std::uint32_t>(stable_hash(text)) | 1;
}

std::vector<Members> start_groups(const Job& job) {
  std::vector<Members> groups;
  groups.reserve(job.tasks.size());
  std::unordered_map<std::string_view, std::size_t> by_name;
  for (TaskIndex task = 0; task < job.tasks.size(); ++task) {
    const std::string& name = job.tasks[task].gang_name;
    const std::size_t group =
        name.empty() ? groups.size() : by_name.try_emplace(name, groups.size()).first->second;
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(task);
  }
  return groups;
}

Unit unit_of(const Job& job, const Members& members) {
  Unit unit;
  for (const TaskIndex task : members) unit.parts.push_back({&job.tasks[task], job.tasks[task].unit()});
  return unit;
}

std::vector<Unit> units_of(const Job& job) {
  std::vector<Unit> units;
  for (const Members& members : start_groups(job)) units.push_back(unit_of(job, members));
  return units;
}

JobPtr with_only(const Job& job, const Unit& unit) {
  Job only{job.id, {}, 0, {}, job.priority, job.queue};
  for (const auto& [task, count] : unit.parts) {
    Task& copy = only.tasks.emplace_back(*task);
    copy.after.clear();
    if (copy.gang) copy.instances = count;
  }
  return std::make_shared<const Job>(std::move(only));
}

void join_gangs(Job& job) {
  constexpr std::size_t kMostLinks = 100'000;
  if (!job.has_named_gangs()) return;
  for (const Members& members : start_groups(job)) {
    if (members.size() == 1) continue;
    const std::string& name = job.tasks[members.front()].gang_name;
    std::set<TaskIndex> parents;
    Time submit = 0;
    for (const TaskIndex member : members) {
      const Task& task = job.tasks[member];
      submit = std::max(submit, task.not_before);
      for (const TaskIndex parent : task.after) {
        if (job.tasks.at(parent).gang_name == name)
          throw InputError(
              fmt::format("task {} comes after {}, but both are in gang {}, which starts together; remove it "
                          "from `after`",
                          quote(task.name), quote(job.tasks[parent].name), quote(name)));
        parents.insert(parent);
      }
    }
    if (members.size() * parents.size() > kMostLinks)
      throw InputError(
          fmt::format("gang {} has too many tasks and parents; put one task between them", quote(name)));
    for (const TaskIndex member : members) {
      job.tasks[member].after.assign(parents.begin(), parents.end());
      job.tasks[member].not_before = submit;
    }
  }
}

std::optional<Unit> first_beyond(const Job& job, const Resources& quota) {
  if (quota == kNoQuota) return std::nullopt;
  for (const Unit& unit : units_of(job)) {
    if (times_in_quota(unit.demand(), quota, {}, 1) == 0) return unit;
  }
  return std::nullopt;
}

}  // namespace fedsched
