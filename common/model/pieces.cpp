#include "common/model/pieces.hpp"

namespace fedsched {

Portion make_piece(const Job& whole, JobId id, InstanceRanges instances) {
  Job piece = whole.without_tasks();
  piece.id = id;
  for (InstanceRange& range : instances) {
    if (piece.tasks.empty() || piece.tasks.back().position_in_whole != range.task) {
      Task& task = piece.tasks.emplace_back(whole.tasks.at(range.task));
      task.after.clear();
      task.not_before = 0;
      task.position_in_whole = range.task;
    }
    range.task = static_cast<TaskIndex>(piece.tasks.size() - 1);
  }
  return {std::make_shared<const Job>(std::move(piece)), std::move(instances)};
}

InstanceRanges in_whole(const Job& piece, InstanceRanges instances) {
  for (InstanceRange& range : instances)
    range.task = piece.tasks.at(range.task).position_in_whole.value_or(range.task);
  return instances;
}

}  // namespace fedsched
