#include "experiments/forecast/future.hpp"

#include <deque>

#include "experiments/replay/lock_step.hpp"

namespace fedsched {
namespace {

constexpr Time kDay = 86'400 * kSecond;

/// Links to clusters that begin as the Present has them. It collects the jobs that they report started.
class FutureClusters final : public ClusterLinks {
 public:
  FutureClusters(const Present& present, const Policy& policy, const Durations& durations,
                 std::uint64_t seed) {
    for (const Present::ClusterStart& start : present.clusters) {
      const auto id = static_cast<ClusterId>(clusters_.size());
      clusters_.emplace_back(id, start.nodes, policy.make_order(),
                             policy.make_placer(seed, id, start.free.size()), durations);
      hellos_.push_back(clusters_.back().hello());
      hellos_.back().capabilities = start.capabilities;
    }
  }

  std::vector<Hello> greet() override { return hellos_; }
  void send(ClusterId cluster, const Step& step) override { clusters_[cluster].step(step); }
  const StepReply& receive(ClusterId cluster) override {
    const StepReply& reply = clusters_[cluster].reply();
    started_.insert(started_.end(), reply.report.started.begin(), reply.report.started.end());
    return reply;
  }

  /// Keeps from each node what is down and, if `with_free`, also what is free.
  void occupy(const Present& present, bool with_free) {
    for (ClusterId id = 0; id < clusters_.size(); ++id) {
      const auto& [nodes, capabilities, free, down] = present.clusters[id];
      for (NodeId node = 0; node < free.size(); ++node) {
        if (free[node] != Resources() || down[node] != Resources())
          clusters_[id].occupy(node, {with_free ? free[node] + down[node] : down[node]});
      }
    }
  }
  std::vector<JobId> take_started() { return std::exchange(started_, {}); }

 private:
  std::deque<SimulatedCluster> clusters_;
  std::vector<Hello> hellos_;
  std::vector<JobId> started_;
};

class Future {
 public:
  Future(const Snapshot& snapshot, const Present& present, const Policy& policy, const FutureNumber& number)
      : snapshot_(snapshot),
        present_(present),
        number_(number),
        random_(derive_seed(number.seed, "future", number.index)),
        clusters_(present, policy, durations_, number.seed),
        loop_(
            {policy.make_router(number.seed, present.clusters.size()), policy.make_order(), nullptr,
             snapshot.rules},
            clusters_, [](const ReplayLog& /*log*/) {}, 0) {
    choose_arrivals();
  }

  std::vector<Time> starts_of(std::span<const JobId> jobs) {
    // Beyond this, a job is taken to start once the backlog has been worked off.
    constexpr int kMostMoments = 20'000;
    for (const JobId job : jobs) starts_[job] = kNever;
    awaited_ = starts_.size();
    Time now = snapshot_.now;
    set_up(now);
    for (int moment = 0; awaited_ > 0 && moment < kMostMoments; ++moment) {
      now = std::min(loop_.next_time(), next_arrival());
      if (now == kNever) break;
      loop_.begin_moment(now);
      while (next_arrival() == now) submit_arrival();
      loop_.end_moment(now);
      note_starts(now);
    }
    const Time later = now == kNever ? kNever : now + from_seconds(loop_.agent().backlog().horizon_seconds);
    std::vector<Time> starts;
    for (const JobId job : jobs) starts.push_back(starts_[job] != kNever ? starts_[job] : later);
    return starts;
  }

 private:
  /// Takes the jobs that came at this time of some earlier day or, with less than a day to go by, all so far.
  void choose_arrivals() {
    constexpr std::size_t kFewestJobs = 100;
    constexpr Time kShortestHistory = 1800 * kSecond;
    const auto submit_of = [](const auto& job) { return job->portion.job->submit; };
    if (snapshot_.arrivals.size() < kFewestJobs) return;
    const Time history = snapshot_.now - submit_of(snapshot_.arrivals.front());
    if (history < kShortestHistory || !snapshot_.pace.is_steady(snapshot_.now, 0)) return;
    const Time days = history / kDay;
    lag_ = days == 0 ? history : kDay * (days - (static_cast<Time>(number_.index) % days));
    arrivals_ = {std::ranges::upper_bound(snapshot_.arrivals, snapshot_.now - lag_, {}, submit_of),
                 snapshot_.arrivals.end()};
  }

  [[nodiscard]] Time next_arrival() const {
    return arrivals_.empty() ? kNever : arrivals_.front()->portion.job->submit + lag_;
  }

  void submit_arrival() {
    const Snapshot::JobState& past = *arrivals_.front();
    arrivals_ = arrivals_.subspan(1);
    const JobId id = durations_.size();
    draw_durations(past, 0);
    loop_.agent().carry_over({{copy_as(id, *past.portion.job, lag_)}, past.prediction});
  }

  /// A user's jobs tend to be quick or slow together, so each user stays in one band of the distributions.
  void draw_durations(const Snapshot::JobState& job, Time elapsed) {
    constexpr Time kLongest = 3650 * kDay;
    const std::string& user = job.portion.job->user;
    const std::uint64_t first_band =
        user.empty() ? derive_seed(number_.seed, "job", durations_.size()) : derive_seed(number_.seed, user);
    const auto band = static_cast<double>(((first_band % number_.count) + number_.index) % number_.count);
    std::vector<Time>& durations = durations_.emplace_back();
    for (const RunTimeDistribution& distribution : job.run_times) {
      const double level = (band + random_.uniform()) / static_cast<double>(number_.count);
      durations.push_back(std::min(distribution.quantile_beyond(elapsed, level) - elapsed, kLongest));
    }
  }

  /// Starts the running jobs where they are, and only then lets the waiting ones in.
  void set_up(Time now) {
    GlobalAgent& agent = loop_.agent();
    agent.continue_from(snapshot_);
    for (const Present::Rest& job : present_.jobs) draw_durations(*job.origin, job.elapsed);
    const auto carry_over_if = [&](const auto& is_due) {
      loop_.begin_moment(now);
      for (const Present::Rest& job : present_.jobs) {
        if (is_due(job)) agent.carry_over(job.state);
      }
      loop_.end_moment(now);
    };
    clusters_.occupy(present_, /*with_free=*/true);
    // The widest go first, since they are the hardest to fit.
    for (const std::pair<double, double>& widths :
         {std::pair(0.45, 2.0), std::pair(0.1, 0.45), std::pair(-1.0, 0.1)}) {
      carry_over_if([&](const Present::Rest& job) {
        return job.state.started != kNever && job.width > widths.first && job.width <= widths.second;
      });
    }
    clusters_.occupy(present_, /*with_free=*/false);
    loop_.wake_clusters(now);
    carry_over_if([](const Present::Rest& job) { return job.state.started == kNever; });
    note_starts(now);
  }

  void note_starts(Time now) {
    for (const JobId id : clusters_.take_started()) {
      if (id >= present_.jobs.size()) continue;
      const auto start = starts_.find(whole_of(present_.jobs[id].origin->portion.job->id));
      if (start == starts_.end() || start->second != kNever) continue;
      start->second = now;
      --awaited_;
    }
  }

  const Snapshot& snapshot_;
  const Present& present_;
  FutureNumber number_;
  Random random_;
  Durations durations_;
  FutureClusters clusters_;
  LockStep loop_;
  /// The past arrivals that are still to be repeated, and how much later.
  std::span<const std::shared_ptr<const Snapshot::JobState>> arrivals_;
  Time lag_ = 0;
  /// By the job's id in the snapshot, and how many of these are kNever.
  std::unordered_map<JobId, Time> starts_;
  std::size_t awaited_ = 0;
};

}  // namespace

std::vector<Time> starts_in_future(const Snapshot& snapshot, const Present& present, const Policy& policy,
                                   std::span<const JobId> jobs, const FutureNumber& number) {
  return Future(snapshot, present, policy, number).starts_of(jobs);
}

}  // namespace fedsched
