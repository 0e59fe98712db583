// This test runs ClusterJobs in a cluster that behaves like a busy Kubernetes: nodes come, go, shrink and
// fill with other schedulers' pods, and the agent's own pods are lost or land on other nodes.
#include "common/base/random.hpp"
#include "local/daemon/cluster_jobs.hpp"
#include "policy/live_policy.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"

namespace fedsched {
namespace {

class SharedCluster final : public Executor {
 public:
  SharedCluster(std::uint64_t seed, bool moves_pods) : random_(seed), moves_pods_(moves_pods) { heal(); }

  void heal() {
    for (int number = 0; number < kNodes; ++number) put_node(number, amount(8, 16, 4), 12);
    others_.clear();
    healthy_ = true;
  }

  void disturb() {
    healthy_ = false;
    const int number = static_cast<int>(random_.below(kNodes));
    const std::string name = std::to_string(number);
    const auto some = [&](std::size_t below) { return static_cast<std::int32_t>(random_.below(below)); };
    switch (random_.below(12)) {
      case 0:
        relisted_ |= nodes_.erase(name) > 0;
        break;
      case 1:
        put_node(number, amount(1 + some(8), 1 + some(16), some(5)), 1 + some(12));
        break;
      case 2:
        others_[name] = Occupancy::whole();
        break;
      default:
        others_[name] = {amount(some(6), some(9), some(3)), some(5)};
    }
  }

  [[nodiscard]] const char* name() const override { return "shared"; }
  void renew_lease(Time /*until*/) override {}
  [[nodiscard]] Time wake_time() const override { return kNever; }
  void measure(Time /*now*/, Monitor& /*monitor*/) override {}

  void start(const RunRequest& request) override {
    if (!runs_.emplace(request.id, request).second) return;
    Occupancy load = others_[request.node_name];
    std::int32_t siblings = 0;
    for (const auto& [id, run] : runs_) {
      if (run.node_name == request.node_name && load != Occupancy::whole()) load.add({run.task().demand, 1});
      siblings += id.attempt == request.id.attempt && id.task == request.id.task ? 1 : 0;
    }
    const NodeGroup& node = nodes_.at(request.node_name);
    EXPECT_TRUE(fits_beside(request.task().demand, load.amounts, node.capacity) &&
                load.instances <= node.max_instances);
    EXPECT_TRUE(matches(request.task().selector, node.labels));
    EXPECT_LE(siblings, request.task().parallelism);
    if (moves_pods_) unbound_.push_back(request.id);
  }

  void stop(const RunRequest& request) override {
    runs_.erase(request.id);
    stopped_.push_back({request.id, stopped_result(0)});
  }

  std::vector<RunEnd> collect(Time now) override {
    std::vector<RunEnd> ended = std::exchange(stopped_, {});
    std::erase_if(runs_, [&](const auto& run) {
      if (random_.below(4) > 0) return false;
      const bool lost = !healthy_ && random_.below(5) == 0;
      ended.push_back({run.first, {lost ? RunResult::Kind::kLost : RunResult::Kind::kSucceeded, 0, "", now}});
      return true;
    });
    return ended;
  }

  ClusterChanges changes(Time /*now*/) override {
    ClusterChanges result;
    std::vector<NodeGroup> groups;
    for (int number = 0; number < kNodes; ++number) {
      const auto node = nodes_.find(std::to_string(number));
      if (node == nodes_.end()) continue;
      groups.push_back(node->second);
      result.others.emplace_back(node->first, others_[node->first]);
    }
    if (std::exchange(relisted_, false)) result.nodes = groups;
    for (const RunId& id : std::exchange(unbound_, {})) {
      if (const auto run = runs_.find(id); run != runs_.end())
        result.moved.emplace_back(id, run->second.node_name = std::to_string(random_.below(kNodes)));
    }
    return result;
  }

  /// Lists all the nodes again, as an agent that restarts needs.
  void list_again() { relisted_ = true; }

 private:
  static constexpr int kNodes = 4;

  /// Others may have over-committed a resource that the task does not want.
  static bool fits_beside(const Resources& demand, const Resources& load, const Resources& capacity) {
    return (demand.cpu == 0 || load.cpu <= capacity.cpu) &&
           (demand.memory == 0 || load.memory <= capacity.memory) &&
           (demand.gpu == 0 || load.gpu <= capacity.gpu);
  }

  void put_node(int number, const Resources& capacity, std::int32_t most) {
    NodeGroup node{std::to_string(number), 1, capacity};
    node.is_one_node = true;
    node.max_instances = most;
    if (number == 0) add_taint(node.labels, "spot");
    nodes_[node.name] = node;
    relisted_ = true;
  }

  Random random_;
  bool moves_pods_;
  bool healthy_ = true;
  bool relisted_ = true;
  std::map<std::string, NodeGroup> nodes_;
  std::map<std::string, Occupancy> others_;
  std::map<RunId, RunRequest> runs_;
  std::vector<RunId> unbound_;
  std::vector<RunEnd> stopped_;
};

Deliver random_delivery(Job job, Random& random) {
  JobSpec spec{std::move(job), {}, {}, {}};
  spec.job.priority = static_cast<std::int32_t>(random.below(2));
  for (Task& each : spec.job.tasks) {
    each.not_before = 0;
    each.demand.gpu -= each.demand.gpu % kDevice;
    each.gang = each.instances <= 3 && random.below(2) == 0;
    if (!each.gang && random.below(2) == 0) each.parallelism = 2;
    if (random.below(3) == 0) each.selector = parse_selector("tolerate:spot");
    spec.programs.emplace_back();
  }
  return {{spec.job.id, 1}, std::make_shared<const JobSpec>(spec), 5 * kSecond, kNever};
}

/// Returns how many jobs succeed.
std::size_t run_shared(const std::string& policy, std::uint64_t seed, const Workload& workload) {
  Random random(seed);
  SharedCluster site(seed, seed % 2 == 0);
  Database store(":memory:", kClusterSchema);
  std::unique_ptr<ClusterJobs> jobs;
  std::set<Attempt> succeeded;
  for (std::size_t step = 0; step < 2000 && succeeded.size() < workload.jobs.size(); ++step) {
    const Time now = static_cast<Time>(step) * kSecond;
    if (!jobs || random.below(40) == 0) {
      jobs = std::make_unique<ClusterJobs>(now, Cluster{"c", {}, KubernetesCluster()}, store, site,
                                           make_local_parts);
      jobs->set_policy(now, {policy, {}, {}, 0});
      jobs->make_join(now);
      site.list_again();
    }
    if (step < workload.jobs.size()) jobs->deliver(now, random_delivery(workload.jobs[step].job, random));
    if (step <= 80) step < 80 ? site.disturb() : site.heal();
    jobs->decide(now);
    jobs->execute_stops();
    jobs->execute_starts();
    for (const AttemptEnd& outcome : jobs->take_update(now).endings) {
      if (outcome.state == JobState::kSucceeded) succeeded.insert(outcome.attempt);
    }
  }
  return succeeded.size();
}

TEST(SharedCluster, NoPolicyOverCommitsANodeOrLosesAJob) {
  std::uint64_t seed = 0;
  for (const char* order : {"fifo", "easy", "tetris", "learned"}) {
    for (const auto& place : place_registry()) {
      if (place.name == std::string("ppo") || place.name == std::string("drs"))
        continue;  // they need model files
      const std::string policy = std::string("late/") + order + "/" + place.name;
      for (int round = 0; round < 2; ++round) {
        SCOPED_TRACE(policy + ", seed " + std::to_string(++seed));
        EXPECT_EQ(run_shared(policy, seed, random_case((4 * seed) + 1, 15).workload), 15);
      }
    }
  }
}

}  // namespace
}  // namespace fedsched
