#include "common/model/instances.hpp"

#include <algorithm>

namespace fedsched {

InstanceRanges all_instances(std::span<const Task> tasks) {
  InstanceRanges ranges;
  for (TaskIndex task = 0; task < tasks.size(); ++task) ranges.push_back({task, 0, tasks[task].instances});
  return ranges;
}

std::int64_t count_of(const InstanceRanges& ranges) {
  std::int64_t count = 0;
  for (const InstanceRange& range : ranges) count += range.count;
  return count;
}

InstanceRanges coalesce(InstanceRanges ranges) {
  std::ranges::sort(ranges);
  InstanceRanges joined;
  for (const InstanceRange& range : ranges) {
    InstanceRange* const last = joined.empty() ? nullptr : &joined.back();
    if (last != nullptr && last->task == range.task && last->end() == range.first &&
        last->history == range.history) {
      last->count += range.count;
    } else {
      joined.push_back(range);
    }
  }
  return joined;
}

InstanceRanges without(const InstanceRanges& ranges, const InstanceRanges& removed) {
  InstanceRanges left;
  auto next = removed.begin();
  for (const InstanceRange& range : ranges) {
    std::int32_t from = range.first;
    const auto keep_until = [&](std::int32_t until) {
      if (from < until) left.push_back({range.task, from, until - from, range.history});
    };
    while (next != removed.end() && std::pair(next->task, next->end()) <= std::pair(range.task, from)) ++next;
    for (auto gap = next; gap != removed.end() && gap->task == range.task && gap->first < range.end();
         ++gap) {
      keep_until(gap->first);
      from = gap->end();
    }
    keep_until(range.end());
  }
  return left;
}

InstanceRanges take_first(InstanceRanges& ranges, std::int64_t count) {
  InstanceRanges taken;
  for (auto range = ranges.begin(); range != ranges.end() && count > 0; ++range) {
    taken.push_back(*range);
    taken.back().count = static_cast<std::int32_t>(std::min<std::int64_t>(count, range->count));
    count -= taken.back().count;
  }
  ranges = without(ranges, taken);
  return taken;
}

bool well_formed(const InstanceRanges& ranges, std::span<const Task> tasks) {
  std::pair<TaskIndex, std::int32_t> last_end;
  return std::ranges::all_of(ranges, [&](const InstanceRange& range) {
    const auto& [task, first, count, history] = range;
    return task < tasks.size() && first >= 0 && count > 0 && count <= tasks[task].instances - first &&
           std::min<Time>({history.saved, history.preemptions, history.tries, history.failures}) >= 0 &&
           std::exchange(last_end, {task, range.end()}) <= std::pair(task, first);
  });
}

}  // namespace fedsched
