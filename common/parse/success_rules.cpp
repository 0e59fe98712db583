#include "common/parse/success_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/parse/document.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {

InstanceRanges parse_indexes(std::string_view text, TaskIndex task) {
  InstanceRanges ranges;
  for (const std::string& part : split(text, ", ")) {
    const std::size_t dash = part.find('-');
    const std::int64_t first =
        parse_count(part.substr(0, dash), ranges.empty() ? 0 : ranges.back().end(), kMaxInstances);
    const std::int64_t last =
        dash == std::string::npos ? first : parse_count(part.substr(dash + 1), first, kMaxInstances);
    ranges.push_back({task, static_cast<std::int32_t>(first), static_cast<std::int32_t>(last - first + 1)});
  }
  if (ranges.empty()) throw InputError(quote(text) + " names no instance; write numbers such as 0,3-5");
  return ranges;
}

std::vector<SuccessRule> read_success_rules(const Document& list, const std::vector<Task>& tasks) {
  constexpr std::size_t kMostRanges = 100'000;
  std::map<std::string, TaskIndex> positions;
  for (TaskIndex task = 0; task < tasks.size(); ++task) positions[tasks[task].name] = task;
  std::vector<SuccessRule> rules;
  std::size_t ranges = 0;
  for (const Document& entry : list.items()) {
    entry.allow_keys({"of", "count"});
    SuccessRule& rule = rules.emplace_back();
    const Document of = entry.at("of");
    for (const std::string& name : of.keys()) {
      const auto found = positions.find(name);
      if (found == positions.end()) throw of.error("the job has no task " + quote(name));
      const TaskIndex task = found->second;
      const InstanceRanges own = of.at(name).read([&](std::string_view text) {
        return text == "all" ? InstanceRanges{{task, 0, tasks[task].instances}} : parse_indexes(text, task);
      });
      rule.instances.insert(rule.instances.end(), own.begin(), own.end());
      ranges += own.size();
      if (ranges > kMostRanges) throw of.error("the rules name more than 100,000 ranges; shorten them");
    }
    rule.instances = coalesce(std::move(rule.instances));
    rule.count = count_of(rule.instances);
    if (const auto count = entry.find("count"))
      rule.count = count->read([&](std::string_view text) { return parse_count(text, 1, rule.count); });
  }
  return rules;
}

std::map<std::string, std::string> indexes_by_task(const SuccessRule& rule, const std::vector<Task>& tasks) {
  std::map<std::string, std::string> indexes;
  for (const InstanceRange& range : rule.instances) {
    std::string& text = indexes[tasks.at(range.task).name];
    text += fmt::format("{}{}-{}", text.empty() ? "" : ",", range.first, range.end() - 1);
  }
  return indexes;
}

void check_success_rules(const std::vector<SuccessRule>& rules, const Job& job) {
  if (job.split && !rules.empty())
    throw InputError("a job with a success policy runs in one cluster; remove `split`");
  for (const SuccessRule& rule : rules) {
    if (!well_formed(rule.instances, job.tasks) || rule.count < 1 || rule.count > count_of(rule.instances))
      throw InputError("a rule of the success policy names instances that the job does not have; correct it");
  }
}

}  // namespace fedsched
