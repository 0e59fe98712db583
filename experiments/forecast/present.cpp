#include "experiments/forecast/present.hpp"

#include <algorithm>

namespace fedsched {
namespace {

Present::ClusterStart start_of(const Snapshot::ClusterState& state) {
  Present::ClusterStart start{{state.hello.name, {}}, state.hello.capabilities, {}, {}};
  std::vector<NodeKind> kinds = state.hello.kinds;
  if (kinds.empty()) {
    for (const Resources& shape : state.hello.shapes.rooms) kinds.push_back({shape, 1, {}});
  }
  for (std::uint32_t kind = 0; kind < kinds.size(); ++kind) {
    const auto& [capacity, count, labels, max_instances, price] = kinds[kind];
    start.nodes.groups.push_back({.name = "kind" + std::to_string(kind),
                                  .count = static_cast<std::int32_t>(count),
                                  .capacity = capacity,
                                  .labels = labels,
                                  .max_instances = max_instances,
                                  .price = price});
    const std::size_t end = start.free.size() + static_cast<std::size_t>(count);
    for (const RoomGroup& group : state.free) {
      if (group.kind == kind)
        start.free.insert(start.free.end(), static_cast<std::size_t>(group.nodes), group.room);
    }
    start.free.resize(end);
  }

  start.down.resize(start.free.size());
  Resources down = state.down;
  std::size_t node = start.free.size();
  for (auto group = start.nodes.groups.rbegin(); group != start.nodes.groups.rend(); ++group) {
    for (std::int32_t i = 0; i < group->count; ++i) {
      --node;
      down -= start.down[node] = most_of(least_of(down, group->capacity - start.free[node]), {});
    }
  }
  return start;
}

InstanceRanges instances_of(const Portion& portion) {
  return portion.instances.empty() ? all_instances(portion.job->tasks) : portion.instances;
}

Amounts expected_work(const Snapshot::JobState& job) {
  return profile_of(*job.portion.job, job.prediction.expected, job.portion.instances).work;
}

/// Whether all of a started job is sure to run: it is one unit, or one task in a cluster without a backlog.
bool runs_whole(const Snapshot::JobState& job, const Snapshot::ClusterState& cluster) {
  const std::vector<Task>& tasks = job.portion.job->tasks;
  if (tasks.size() > 1)
    return job.portion.job->has_named_gangs() && start_groups(*job.portion.job).size() == 1;
  const Task& task = tasks.front();
  return task.unit() == task.instances ||
         (cluster.unstarted_work.largest() == 0 &&
          (to_amounts(task.demand) * task.instances - cluster.used).largest() <= 0);
}

/// For each cluster: the share of their work that those started jobs have left which do not run whole.
std::vector<double> shares_left(const Snapshot& snapshot) {
  std::vector<Amounts> whole(snapshot.clusters.size());
  std::vector<Amounts> left;
  left.reserve(whole.size());
  for (const Snapshot::ClusterState& cluster : snapshot.clusters) left.push_back(cluster.outstanding_work);
  std::vector<const Snapshot::JobState*> others;
  for (const Snapshot::JobState& job : snapshot.jobs) {
    if (!job.cluster) continue;
    if (job.started != kNever && !runs_whole(job, snapshot.clusters[*job.cluster])) {
      whole[*job.cluster] += expected_work(job);
    } else {
      others.push_back(&job);
    }
  }
  for (const Snapshot::JobState* job : others) {
    const ClusterId cluster = job->cluster.value_or(0);
    if (whole[cluster].largest() == 0) continue;
    const JobProfile profile =
        profile_of(*job->portion.job, job->prediction.expected, job->portion.instances);
    const double done = to_seconds(snapshot.now - std::min(job->started, snapshot.now)) /
                        to_seconds(profile.critical_path + 1);
    left[cluster] -= profile.work * std::max(1 - done, 0.0);
  }
  std::vector<double> result(whole.size());
  for (std::size_t id = 0; id < result.size(); ++id) {
    const Resources& capacity = snapshot.clusters[id].hello.capacity;
    if (const double all = dominant_share(whole[id], capacity); all > 0)
      result[id] = std::clamp(dominant_share(at_least_zero(left[id]), capacity) / all, 0.0, 1.0);
  }
  return result;
}

/// Returns the instances that make up the last `share` of a job's time, if its tasks run one after another.
InstanceRanges last_instances(const Snapshot::JobState& state, double share) {
  const Job& job = *state.portion.job;
  const std::vector<Time> lengths = expected_run_times(job, state.prediction.expected);
  std::vector<std::int32_t> counts(job.tasks.size());
  double wanted = 0;
  for (const InstanceRange& range : instances_of(state.portion)) {
    counts[range.task] += range.count;
    wanted += share * to_seconds(lengths[range.task] + 1) * range.count;
  }
  InstanceRanges left;
  const std::vector<TaskIndex> order = topological_order(job);
  for (auto task = order.rbegin(); task != order.rend() && (wanted > 0 || left.empty()); ++task) {
    if (counts[*task] == 0) continue;
    const double each = to_seconds(lengths[*task] + 1);
    const double least = job.tasks[*task].gang ? counts[*task] : 1;
    const double count = std::clamp<double>(std::round(wanted / each), least, counts[*task]);
    left.push_back({*task, 0, static_cast<std::int32_t>(count)});
    wanted = count < counts[*task] ? 0 : wanted - (count * each);
  }
  std::ranges::sort(left);
  return left;
}

/// Shortens what the policy expects of a job that has run for a while, as its cluster has.
void deduct(Time elapsed, Job& job, Prediction& prediction) {
  for (std::size_t i = 0; i < job.tasks.size(); ++i) {
    Time& estimate = job.tasks[i].estimate;
    estimate = estimate > elapsed ? estimate - elapsed : elapsed;
    if (prediction.expected.empty()) continue;
    Time& expected = prediction.expected[i];
    expected = expected > elapsed ? expected - elapsed : estimate;
  }
}

}  // namespace

std::shared_ptr<Job> copy_as(JobId id, const Job& job, Time shift) {
  auto copy = std::make_shared<Job>(job);
  copy->id = id;
  copy->submit += shift;
  copy->split = false;
  for (Task& task : copy->tasks) {
    task.not_before += shift;
    task.position_in_whole.reset();
    task.rates = {};
  }
  return copy;
}

Present::Present(const Snapshot& snapshot) {
  for (const Snapshot::ClusterState& cluster : snapshot.clusters) clusters.push_back(start_of(cluster));
  const std::vector<double> shares = shares_left(snapshot);
  jobs.reserve(snapshot.jobs.size());
  for (const Snapshot::JobState& job : snapshot.jobs) {
    const bool is_away = job.cluster && !snapshot.clusters[*job.cluster].in_service;
    if (is_away && job.started != kNever) continue;
    const std::shared_ptr<Job> copy = copy_as(jobs.size(), *job.portion.job);
    Rest& rest = jobs.emplace_back(Rest{{{copy, job.portion.instances},
                                         job.prediction,
                                         {},
                                         is_away ? std::nullopt : job.cluster,
                                         job.has_reservation,
                                         job.started,
                                         job.overtaken},
                                        &job});
    if (!job.cluster || job.started == kNever) continue;
    rest.width = std::min(
        dominant_share(copy->tasks.front().demand, snapshot.clusters[*job.cluster].hello.shapes.most()), 1.0);
    if (runs_whole(job, snapshot.clusters[*job.cluster])) {
      rest.elapsed = std::max<Time>(snapshot.now - job.started, 0);
      deduct(rest.elapsed, *copy, rest.state.prediction);
    } else {
      rest.state.portion.instances = last_instances(job, shares[*job.cluster]);
    }
  }
}

}  // namespace fedsched
