#include "tests/support/plain_scheduler.hpp"

#include <algorithm>
#include <list>

#include "tests/support/plain_cluster.hpp"

namespace fedsched {
namespace {

struct PlainTask {
  JobId job = 0;
  TaskIndex index = 0;
  const Task* spec = nullptr;
  std::int32_t unstarted = 0;
  std::int32_t unfinished = 0;
  bool unblocked = false;
  /// When it became ready, counting from 1; 0 until then.
  std::uint64_t ready = 0;
};

struct PlainJob {
  std::vector<PlainTask> tasks;
  std::vector<ClusterId> eligible;
  std::optional<ClusterId> cluster;
};

struct Instance {
  Start start;
  Time end;
};

class PlainScheduler {
 public:
  PlainScheduler(const Case& input, const Policy& policy, std::uint64_t seed)
      : input_(input), policy_(policy) {
    for (const Cluster& cluster : input.federation.clusters) {
      clusters_.emplace_back(cluster, policy.place, derive_seed(seed, "place", clusters_.size()));
    }
    for (const TraceJob& entry : input.workload.jobs) {
      PlainJob& job = jobs_.emplace_back();
      for (const Task& task : entry.job.tasks) {
        job.tasks.push_back(
            {entry.job.id, static_cast<TaskIndex>(job.tasks.size()), &task, task.instances, task.instances});
      }
      for (ClusterId id = 0; id < clusters_.size(); ++id) {
        const auto fits = [&](const Task& task) { return clusters_[id].has_room(task.demand); };
        if (std::ranges::all_of(entry.job.tasks, fits)) job.eligible.push_back(id);
      }
    }
  }

  std::vector<Start> run() {
    for (now_ = 0; now_ != kNever; now_ = next_moment()) {
      for (ClusterId id = 0; id < clusters_.size(); ++id) step(id, {});
      policy_.route == "least-load" ? route_all() : route_one_by_one();
    }
    std::ranges::sort(starts_);
    return starts_;
  }

 private:
  [[nodiscard]] Time next_moment() const {
    Time next = kNever;
    for (const Instance& instance : running_) next = std::min(next, instance.end);
    for (const TraceJob& entry : input_.workload.jobs) {
      for (const Task& task : entry.job.tasks)
        next = std::min(next, task.not_before > now_ ? task.not_before : kNever);
    }
    return next;
  }

  [[nodiscard]] double path(const PlainTask& task) const {
    double longest = 0;
    for (const PlainTask& other : jobs_[task.job].tasks) {
      if (std::ranges::count(other.spec->after, task.index) > 0) longest = std::max(longest, path(other));
    }
    return to_seconds(task.spec->estimate) + longest;
  }

  [[nodiscard]] double rank(const PlainTask& task, const Resources& capacity) const {
    Amounts work;
    for (const PlainTask& other : jobs_[task.job].tasks) work += other.spec->work(other.unstarted);
    if (policy_.order == "shortest") return dominant_share(work, capacity);
    return policy_.order == "longest" ? -path(task) : 0;
  }

  // The global agent.

  [[nodiscard]] bool is_first(const PlainTask& task) const {
    return task.spec->after.empty() && task.spec->not_before == input_.workload.jobs[task.job].job.submit;
  }

  [[nodiscard]] double load(ClusterId id) const {
    Resources demand;
    for (const PlainJob& job : jobs_) {
      for (const PlainTask& task : job.tasks) {
        // What was sent in this round is counted by its first tasks.
        const bool on_its_way = !task.unblocked && is_first(task);
        if (job.cluster == id && (task.ready > 0 || on_its_way))
          demand += task.spec->demand * task.unfinished;
      }
    }
    return dominant_share(demand, input_.federation.clusters[id].capacity());
  }

  [[nodiscard]] bool is_held(JobId id) const {
    return !jobs_[id].cluster && !jobs_[id].eligible.empty() && input_.workload.jobs[id].job.submit <= now_;
  }

  void route_all() {
    std::vector<std::vector<JobId>> sent(clusters_.size());
    for (JobId id = 0; id < jobs_.size(); ++id) {
      if (!is_held(id)) continue;
      const ClusterId target =
          *std::ranges::min_element(jobs_[id].eligible, {}, [&](ClusterId c) { return load(c); });
      jobs_[id].cluster = target;
      sent[target].push_back(id);
    }
    for (ClusterId id = 0; id < clusters_.size(); ++id) {
      if (!sent[id].empty()) step(id, sent[id]);
    }
  }

  [[nodiscard]] std::optional<ClusterId> target_for(const PlainJob& job) const {
    std::optional<ClusterId> best;
    for (const ClusterId id : job.eligible) {
      const auto starts = [&](const PlainTask& task) {
        return is_first(task) && clusters_[id].has_room(task.spec->demand);
      };
      if (std::ranges::none_of(job.tasks, starts)) continue;
      if (policy_.route == "first-fit") return id;
      if (load(id) < 1 && (!best || load(id) < load(*best))) best = id;
    }
    return best;
  }

  void route_one_by_one() {
    for (;;) {
      std::vector<std::tuple<double, JobId, ClusterId>> choices;
      for (JobId id = 0; id < jobs_.size(); ++id) {
        const std::optional<ClusterId> target = is_held(id) ? target_for(jobs_[id]) : std::nullopt;
        if (!target) continue;
        for (const PlainTask& task : jobs_[id].tasks)
          choices.emplace_back(rank(task, input_.federation.capacity()), id, *target);
      }
      if (choices.empty()) return;
      const auto [first_rank, id, target] = std::ranges::min(choices);
      jobs_[id].cluster = target;
      step(target, {id});
    }
  }

  // A local agent.

  void step(ClusterId id, const std::vector<JobId>& assigned) {
    for (auto instance = running_.begin(); instance != running_.end();) {
      const auto [start, job, index, cluster, node, devices] = instance->start;
      if (cluster != id || instance->end > now_) {
        ++instance;
        continue;
      }
      clusters_[id].nodes[node].change(jobs_[job].tasks[index].spec->demand, devices, -1);
      --jobs_[job].tasks[index].unfinished;
      unblock(jobs_[job]);
      instance = running_.erase(instance);
    }
    for (const JobId job : assigned) unblock(jobs_[job]);
    for (PlainJob& job : jobs_) {
      for (PlainTask& task : job.tasks) {
        if (job.cluster == id && task.unblocked && task.ready == 0 && task.spec->not_before <= now_)
          task.ready = ++readied_;
      }
    }
    while (PlainTask* task = next_task(id)) start(*task, id);
  }

  void unblock(PlainJob& job) {
    for (PlainTask& task : job.tasks) {
      const auto runs_on = [&](TaskIndex parent) { return job.tasks[parent].unfinished > 0; };
      if (task.unblocked || std::ranges::any_of(task.spec->after, runs_on)) continue;
      task.unblocked = true;
      if (task.spec->not_before <= now_) task.ready = ++readied_;
    }
  }

  PlainTask* next_task(ClusterId id) {
    const auto key = [&](const PlainTask& task) {
      return std::pair(rank(task, input_.federation.clusters[id].capacity()), task.ready);
    };
    PlainTask* best = nullptr;
    for (PlainJob& job : jobs_) {
      for (PlainTask& task : job.tasks) {
        const bool can_start = job.cluster == id && task.ready > 0 && task.unstarted > 0 &&
                               clusters_[id].has_room(task.spec->demand);
        if (can_start && (best == nullptr || key(task) < key(*best))) best = &task;
      }
    }
    return best;
  }

  /// Starts one instance.
  void start(PlainTask& task, ClusterId id) {
    const Resources& demand = task.spec->demand;
    const NodeId node = clusters_[id].choose(demand, clusters_[id].has_choice(demand, task.unstarted));
    const DeviceSet devices = clusters_[id].nodes[node].fit(demand).value_or(0);
    clusters_[id].nodes[node].change(demand, devices, 1);
    --task.unstarted;
    starts_.emplace_back(now_, task.job, task.index, id, node, devices);
    running_.push_back({starts_.back(), now_ + input_.workload.jobs[task.job].durations[task.index]});
  }

  const Case& input_;
  const Policy& policy_;
  std::vector<PlainCluster> clusters_;
  std::vector<PlainJob> jobs_;
  std::list<Instance> running_;
  std::vector<Start> starts_;
  std::uint64_t readied_ = 0;
  Time now_ = 0;
};

}  // namespace

std::vector<Start> starts_of(const std::vector<Run>& runs) {
  std::vector<Start> starts;
  for (const Run& run : runs) {
    starts.insert(starts.end(), static_cast<std::size_t>(run.count),
                  {run.start, run.job, run.task, run.cluster, run.node, run.devices});
  }
  std::ranges::sort(starts);
  return starts;
}

std::vector<Start> plain_schedule(const Case& input, const Policy& policy, std::uint64_t seed) {
  return PlainScheduler(input, policy, seed).run();
}

}  // namespace fedsched
