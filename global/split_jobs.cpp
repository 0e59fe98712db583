#include "global/split_jobs.hpp"

namespace fedsched {

void SplitJobs::add(const JobPtr& job, const InstanceRanges& undone, std::span<const Portion> open) {
  Split& split = jobs_[job->id] = {job};
  split.group_of.resize(job->tasks.size());
  for (Members& members : start_groups(*job)) {
    for (const TaskIndex task : members) split.group_of[task] = split.groups.size();
    split.groups.push_back({std::move(members)});
  }
  InstanceRanges released;
  for (const Portion& piece : open) {
    std::ranges::copy(in_whole(*piece.job, piece.instances), std::back_inserter(released));
    ++split.groups[split.pieces[piece.job->id] = split.group_of[released.back().task]].open_pieces;
    split.last_number = std::max(split.last_number, piece_number(piece.job->id));
  }
  for (const InstanceRange& range : without(undone, coalesce(std::move(released))))
    split.groups[split.group_of[range.task]].unreleased.push_back(range);

  for (std::size_t number = 0; number < split.groups.size(); ++number) {
    Group& group = split.groups[number];
    if (group.has_ended()) continue;
    ++split.groups_left;
    for (const TaskIndex task : job->tasks[group.members.front()].after) {
      Group& parent = split.groups[split.group_of[task]];
      if (parent.has_ended()) continue;
      parent.children.push_back(number);
      ++group.parents_left;
    }
    if (group.parents_left == 0) make_due(split, number);
  }
}

void SplitJobs::make_due(const Split& split, std::size_t group) {
  due_.emplace(split.job->tasks[split.groups[group].members.front()].not_before, split.job->id, group);
}

std::vector<JobId> SplitJobs::ids() const {
  std::vector<JobId> ids;
  ids.reserve(jobs_.size());
  for (const auto& [id, split] : jobs_) ids.push_back(id);
  return ids;
}

std::vector<JobId> SplitJobs::pieces_of(JobId job) const {
  std::vector<JobId> pieces;
  if (const auto found = jobs_.find(job); found != jobs_.end()) {
    for (const auto& [piece, group] : found->second.pieces) pieces.push_back(piece);
  }
  return pieces;
}

std::optional<Reason> SplitJobs::explain(Time now, JobId job) const {
  const auto found = jobs_.find(job);
  if (found == jobs_.end()) return std::nullopt;
  const Split& split = found->second;
  for (const Group& group : split.groups) {
    if (group.unreleased.empty()) continue;
    const Task& task = split.job->tasks[group.members.front()];
    std::vector<std::string> parents;
    for (const TaskIndex parent : task.after) {
      if (!split.groups[split.group_of[parent]].has_ended()) parents.push_back(split.job->tasks[parent].name);
    }
    if (std::optional<Reason> reason = explain_unready(task, parents, now)) return reason;
  }
  return std::nullopt;
}

Portion SplitJobs::open_piece(Split& split, InstanceRanges instances) {
  JobId id = 0;
  do {
    split.last_number = (split.last_number % kMostPieces) + 1;
    id = piece_id(split.job->id, split.last_number);
  } while (split.pieces.contains(id));
  ++split.groups[split.pieces[id] = split.group_of[instances.front().task]].open_pieces;
  return make_piece(*split.job, id, std::move(instances));
}

std::vector<Portion> SplitJobs::release(Time now) {
  std::vector<Portion> pieces;
  while (next_release() <= now) {
    const auto [time, job, number] = due_.extract(due_.begin()).value();
    const auto found = jobs_.find(job);
    if (found == jobs_.end()) continue;
    Split& split = found->second;
    Group& group = split.groups[number];
    const Task& task = split.job->tasks[group.members.front()];
    const std::int64_t size = task.parallelism < task.instances ? 1 : count_of(group.unreleased);
    while (!group.unreleased.empty() && group.open_pieces < task.parallelism)
      pieces.push_back(open_piece(split, take_first(group.unreleased, size)));
  }
  return pieces;
}

Portion SplitJobs::split_off(const Job& piece, InstanceRanges instances) {
  return open_piece(jobs_.at(whole_of(piece.id)), in_whole(piece, std::move(instances)));
}

void SplitJobs::note_end(JobId piece) {
  const auto found = jobs_.find(whole_of(piece));
  if (found == jobs_.end()) return;
  Split& split = found->second;
  const std::size_t number = split.pieces.extract(piece).mapped();
  Group& group = split.groups[number];
  --group.open_pieces;
  if (!group.unreleased.empty()) make_due(split, number);
  if (!group.has_ended()) return;
  for (const std::size_t child : group.children) {
    if (--split.groups[child].parents_left == 0) make_due(split, child);
  }
  if (--split.groups_left == 0) jobs_.erase(found);
}

}  // namespace fedsched
