#include "tests/support/plain_scheduler.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>

#include "experiments/replay/lock_step.hpp"
#include "experiments/replay/replay.hpp"

namespace fedsched {
namespace {

std::deque<PlainLocalAgent> plain_agents(const ReplayInput& input, const Policy& policy, std::uint64_t seed) {
  std::deque<PlainLocalAgent> agents;
  for (ClusterId id = 0; id < input.federation.clusters.size(); ++id) {
    agents.emplace_back(id, input.federation.clusters[id], policy.order,
                        PlainPlacer(policy.place, derive_seed(seed, "place", id)), input.durations);
  }
  return agents;
}

/// The global agent and the clock of a plain federation.
class PlainScheduler {
 public:
  PlainScheduler(const Case& input, const Policy& policy, std::uint64_t seed)
      : input_(make_replay_input(input, seed)),
        policy_(policy),
        clusters_(plain_agents(input_, policy, seed)),
        sent_(clusters_.size()) {
    for (const JobPtr& job : input_.jobs) {
      for (ClusterId id = 0; id < clusters_.size(); ++id) {
        const auto fits = [&](const Task& task) { return has_room(clusters_[id].nodes(), task); };
        if (std::ranges::all_of(job->tasks, fits)) eligible_[job->id].push_back(id);
      }
    }
  }

  std::vector<Start> run() {
    for (now_ = 0; now_ != kNever; now_ = next_moment()) {
      for (ClusterId id = 0; id < clusters_.size(); ++id) step(id);
      policy_.route == "least-load" ? route_all() : route_one_by_one();
    }
    std::ranges::sort(starts_);
    return starts_;
  }

 private:
  [[nodiscard]] Time next_moment() const {
    Time next = kNever;
    for (const PlainLocalAgent& cluster : clusters_) next = std::min(next, cluster.next_event());
    for (const JobPtr& job : input_.jobs) next = std::min(next, job->submit > now_ ? job->submit : kNever);
    return next;
  }

  static bool is_first(const Job& job, const Task& task) {
    return task.after.empty() && task.not_before == job.submit;
  }

  [[nodiscard]] double load(ClusterId id) const {
    Resources demand = clusters_[id].demand();
    // What was sent in this round is counted by its first tasks.
    for (const Command& command : sent_[id]) {
      const Job& job = *std::get<Assign>(command).job;
      for (const Task& task : job.tasks) {
        if (is_first(job, task)) demand += task.demand * task.instances;
      }
    }
    return dominant_share(demand, input_.federation.clusters[id].capacity());
  }

  [[nodiscard]] bool is_held(const Job& job) const {
    return eligible_.contains(job.id) && !homes_.contains(job.id) && job.submit <= now_;
  }
  [[nodiscard]] bool waits_in_cluster(const Job& job) const {
    return homes_.contains(job.id) &&
           std::ranges::none_of(starts_, [&](const Start& start) { return std::get<1>(start) == job.id; });
  }

  void send(JobId job, ClusterId cluster) {
    sent_[cluster].emplace_back(Assign{input_.jobs[job]});
    homes_[job] = cluster;
  }

  void step(ClusterId id) {
    std::ranges::copy(clusters_[id].step(now_, sent_[id]), std::back_inserter(starts_));
    sent_[id].clear();
  }

  void route_all() {
    for (const JobPtr& job : input_.jobs) {
      if (is_held(*job))
        send(job->id,
             *std::ranges::min_element(eligible_[job->id], {}, [&](ClusterId id) { return load(id); }));
    }
    for (ClusterId id = 0; id < clusters_.size(); ++id) {
      if (!sent_[id].empty()) step(id);
    }
  }

  /// Whether a first task has room that no waiting task needs.
  [[nodiscard]] bool is_open(ClusterId id, const Job& job) const {
    const PlainLocalAgent& cluster = clusters_[id];
    const Amounts wanted = shares(cluster.demand(), input_.federation.clusters[id].capacity());
    const auto scarcest = static_cast<std::size_t>(std::ranges::max_element(wanted.of) - wanted.of.begin());
    Resources waiting = cluster.demand();
    for (const PlainNode& node : cluster.nodes()) waiting -= node.used;
    const bool has_backlog = wanted[scarcest] >= 1 && to_amounts(waiting)[scarcest] > 0;
    return std::ranges::any_of(job.tasks, [&](const Task& task) {
      const bool competes = has_backlog && to_amounts(task.demand)[scarcest] > 0;
      return is_first(job, task) && std::ranges::any_of(cluster.nodes(), [&](const PlainNode& node) {
               const bool starts_whole = job.tasks.size() == 1 && task.instances <= 8 &&
                                         node.count(task, task.instances) == task.instances;
               return node.fit(task) && (starts_whole || !competes || !cluster.is_wanted(node));
             });
    });
  }

  [[nodiscard]] std::optional<ClusterId> target_for(const Job& job) const {
    std::optional<ClusterId> best;
    for (const ClusterId id : eligible_.at(job.id)) {
      const auto starts = [&](const Task& task) {
        return is_first(job, task) && has_room(clusters_[id].nodes(), task);
      };
      if (std::ranges::none_of(job.tasks, starts)) continue;
      if (policy_.route == "first-fit" && is_held(job)) return id;
      if (is_open(id, job) && (!best || load(id) < load(*best))) best = id;
    }
    return best;
  }

  void route_one_by_one() {
    for (;;) {
      std::vector<std::tuple<double, JobId, ClusterId>> choices;
      for (const JobPtr& job : input_.jobs) {
        const std::optional<ClusterId> target =
            is_held(*job) || waits_in_cluster(*job) ? target_for(*job) : std::nullopt;
        if (!target) continue;
        Amounts work;
        for (const Task& task : job->tasks)
          work += to_amounts(task.demand) * (to_seconds(task.estimate) * task.instances);
        for (TaskIndex task = 0; task < job->tasks.size(); ++task) {
          choices.emplace_back(plain_rank(policy_.order, *job, task, work, input_.federation.capacity()),
                               job->id, *target);
        }
      }
      if (choices.empty()) return;
      const auto [first_rank, id, target] = std::ranges::min(choices);
      if (homes_.contains(id)) {
        sent_[homes_[id]].emplace_back(Recall{id});
        step(homes_[id]);
      }
      send(id, target);
      step(target);
    }
  }

  ReplayInput input_;
  const Policy& policy_;
  std::deque<PlainLocalAgent> clusters_;
  /// The clusters that could run each job, and the one to which it has been sent.
  std::map<JobId, std::vector<ClusterId>> eligible_;
  std::map<JobId, ClusterId> homes_;
  /// By cluster: the commands of this round.
  std::vector<std::vector<Command>> sent_;
  std::vector<Start> starts_;
  Time now_ = 0;
};

/// Gives each step to a real cluster and to a plain one. The global agent hears only from the real one.
class TwinLinks final : public ClusterLinks {
 public:
  TwinLinks(const ReplayInput& input, const Policy& policy, std::uint64_t seed, const Distortion& distortion)
      : distortion_(distortion), distorted_(input), policy_(policy) {
    for (ClusterId id = 0; id < input.federation.clusters.size(); ++id) {
      const Cluster& cluster = input.federation.clusters[id];
      real_.emplace_back(id, cluster, policy.make_order(), policy.make_placer(seed, id, cluster.node_count()),
                         input.durations, input.needs);
      std::ranges::for_each(distorted_.federation.clusters[id].groups, distortion.nodes);
    }
    plain_ = plain_agents(distorted_, policy, seed);
  }

  std::vector<Hello> greet() override {
    std::vector<Hello> hellos;
    std::ranges::transform(real_, std::back_inserter(hellos), &SimulatedCluster::hello);
    return hellos;
  }

  void send(ClusterId cluster, const Step& step) override {
    real_[cluster].step(step);
    if (!difference_.empty()) return;
    std::vector<Command> commands = step.commands;
    for (Command& command : commands) distort(command);
    std::vector<Start> expected = plain_[cluster].step(step.now, commands);
    std::ranges::sort(expected);
    const StepReply& reply = real_[cluster].reply();
    if (starts_of(reply.runs) != expected) {
      difference_ = policy_.name + " starts " + testing::PrintToString(starts_of(reply.runs)) + " and not " +
                    testing::PrintToString(expected);
    } else if (reply.next > plain_[cluster].next_event()) {
      difference_ = policy_.name + " sleeps past " + std::to_string(plain_[cluster].next_event());
    }
  }

  const StepReply& receive(ClusterId cluster) override { return real_[cluster].reply(); }
  [[nodiscard]] const std::string& difference() const { return difference_; }

 private:
  void distort(Command& command) const {
    if (auto* assign = std::get_if<Assign>(&command)) {
      Job job = *assign->job;
      distortion_.job(job);
      assign->job = std::make_shared<const Job>(std::move(job));
      distortion_.assign(*assign);
    } else if (auto* allowances = std::get_if<QueueAllowances>(&command)) {
      std::ranges::for_each(allowances->queues, distortion_.queue);
    }
  }

  const Distortion& distortion_;
  ReplayInput distorted_;
  const Policy& policy_;
  std::deque<SimulatedCluster> real_;
  std::deque<PlainLocalAgent> plain_;
  std::string difference_;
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

std::string first_local_difference(const Case& input, const Policy& policy, std::uint64_t seed,
                                   const Distortion& distortion) {
  const ReplayInput replay = make_replay_input(input, seed);
  TwinLinks links(replay, policy, seed, distortion);
  run_lock_step(replay.jobs,
                {policy.make_router(seed, replay.federation.clusters.size()), policy.make_order(), nullptr,
                 replay.federation.rules},
                links, [](const ReplayLog& /*log*/) {}, {.message_delay = replay.message_delay});
  return links.difference();
}

}  // namespace fedsched
