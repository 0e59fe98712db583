#include "global/prediction/run_time_predictor.hpp"

#include <algorithm>
#include <numbers>

namespace fedsched {
namespace {

/// The levels, from the broadest. Each but the first is within one user, where no user counts as one too.
enum PeerLevel : std::uint8_t {
  kEveryone,
  kSameUser,
  kSameStem,
  kSameEstimate,
  kSameShape,
  kSameEstimateAndShape,
  kSameName
};

std::array<std::uint64_t, RunTimePredictor::kLevels> peer_keys(const TaskTraits& task) {
  // Tasks with and without an estimate are never peers, since their ratios mean different things.
  const std::uint64_t everyone = task.estimate == kNever ? 1 : 2;
  const std::uint64_t user = combine_hashes(everyone, task.user);
  const std::uint64_t stem = combine_hashes(user, task.stem);
  const std::uint64_t estimate = combine_hashes(stem, static_cast<std::uint64_t>(task.estimate));
  return {everyone,
          user,
          stem,
          estimate,
          combine_hashes(stem, task.shape),
          combine_hashes(estimate, task.shape),
          combine_hashes(~user, task.name)};
}

Time estimate_or_default(const TaskTraits& task) {
  return task.estimate == kNever ? kDefaultEstimate : task.estimate;
}

float log_of_time(Time time) { return static_cast<float>(std::log(static_cast<double>(time) + 1)); }

/// Returns the estimate times 1 + `excess`.
Time exceed(Time estimate, double excess) {
  constexpr double kLongest = 1e18;
  return std::max<Time>(
      estimate + std::llround(std::min((static_cast<double>(estimate) + 1) * excess, kLongest)), 0);
}

template <class Item>
void push_latest(std::vector<Item>& items, const Item& item, std::size_t most) {
  if (items.size() == most) items.erase(items.begin());
  items.push_back(item);
}

}  // namespace

std::size_t RunTimePredictor::trust_index(const TaskTraits& task, std::size_t level, std::size_t peers) {
  const std::size_t kind = task.user == TaskTraits::kNoUser && task.estimate != kNever ? 0 : 1;
  return (((kind * kLevels) + level) * 3) + std::min<std::size_t>(peers / 2, 2);
}

double RunTimePredictor::trust_in(const TaskTraits& task, std::size_t level, std::size_t peers) const {
  if (level == kEveryone) {
    // The estimate counts as much as this many runs.
    constexpr double kEstimateWeight = 8;
    const auto runs = static_cast<double>(task.estimate != kNever ? estimated_runs_ : other_runs_);
    return runs / (runs + kEstimateWeight);
  }
  // At first, peers are trusted only if they share a user or a whole name, or there is nothing else to go by.
  constexpr double kPriorStrength = 10;
  constexpr double kMostTrust = 0.97;
  double prior = task.user != TaskTraits::kNoUser || task.estimate == kNever ? 0.4 : 0;
  if (level == kSameName) prior = 0.8;
  return std::clamp(trusts_[trust_index(task, level, peers)].value(prior, kPriorStrength), 0.0, kMostTrust);
}

double RunTimePredictor::add_votes(Time now, double log_estimate, std::size_t level, const PeerGroup& group,
                                   Votes& votes) const {
  constexpr double kScalingStrength = 20;
  constexpr double kRunningWeight = 0.5;
  const double ageing = level == kEveryone ? 1 : 0.8;
  const double scaling = std::clamp(scaling_.value(0, kScalingStrength), -1.0, 0.0);
  // A peer that overran a tiny estimate by far says little of a task with a large one.
  const auto as_for_task = [&](double log_ratio, double peer_log_estimate) {
    const double gap = log_estimate - peer_log_estimate;
    return std::min(log_ratio + (scaling * gap), std::max(log_ratio - gap, 2 * std::numbers::ln2));
  };
  const std::size_t first = votes.size();
  double sum = 0;
  double total = 0;
  const auto vote = [&](double log_ratio, double weight) {
    votes.push_back({log_ratio, weight});
    sum += weight * log_ratio;
    total += weight;
  };
  double weight = 1;
  for (auto peer = group.ended.rbegin(); peer != group.ended.rend(); ++peer, weight *= ageing)
    vote(as_for_task(peer->log_ratio, peer->log_estimate), weight);

  // A running peer counts once it has outlasted the ended ones or, without any, its estimate's usual share.
  // It is taken to last as long again, or until its estimate if that comes first.
  const double usual = total > 0 ? sum / total : mean_log_ratio_;
  for (const PeerGroup::Running& peer : group.running) {
    const double so_far = log_of_time(std::max<Time>(now - peer.start, 0)) - peer.log_estimate;
    if (as_for_task(so_far, peer.log_estimate) <= usual) continue;
    const double doubled = so_far + std::numbers::ln2;
    vote(as_for_task(so_far < 0 ? std::min(doubled, 0.0) : doubled, peer.log_estimate), kRunningWeight);
  }
  if (total == 0) return 0;
  for (Vote& each : std::span(votes.data(), votes.size()).subspan(first)) each.weight /= total;
  return sum / total;
}

RunTimePredictor::Opinions RunTimePredictor::opinions_on(Time now, const TaskTraits& task) const {
  const double log_estimate = log_of_time(estimate_or_default(task));
  const auto keys = peer_keys(task);
  Opinions opinions;
  double broader = 0;
  for (std::size_t level = 0; level < kLevels; ++level) {
    const PeerGroup* const group = groups_.find(keys[level]);
    if (group == nullptr) continue;
    Votes votes;
    const double own = add_votes(now, log_estimate, level, *group, votes);
    if (votes.empty()) continue;
    opinions[level] = {static_cast<float>(own), static_cast<float>(broader),
                       static_cast<std::uint8_t>(votes.size())};
    broader += trust_in(task, level, votes.size()) * (own - broader);
  }
  return opinions;
}

RunTimePredictor::Votes RunTimePredictor::mixture(Time now, const TaskTraits& task) const {
  // A level with less weight than this is not worth the time.
  constexpr double kLeastWeight = 0.08;
  const double log_estimate = log_of_time(estimate_or_default(task));
  const auto keys = peer_keys(task);
  Votes votes;
  double left = 1;
  for (std::size_t level = kLevels; level-- > 0;) {
    const double most =
        std::max({trust_in(task, level, 1), trust_in(task, level, 2), trust_in(task, level, kMostEnded)});
    const PeerGroup* const group =
        level == kEveryone || left * most >= kLeastWeight ? groups_.find(keys[level]) : nullptr;
    if (group == nullptr) continue;
    const std::size_t first = votes.size();
    add_votes(now, log_estimate, level, *group, votes);
    const double share = votes.size() > first ? left * trust_in(task, level, votes.size() - first) : 0;
    if (share == 0) votes.resize(first);
    for (Vote& vote : std::span(votes.data(), votes.size()).subspan(first)) vote.weight *= share;
    left -= share;
  }
  votes.push_back({0, left});
  return votes;
}

RunTimeDistribution RunTimePredictor::predict(Time now, const TaskTraits& task) const {
  const Votes votes = mixture(now, task);
  std::vector<RunTimeDistribution::Outcome> outcomes;
  outcomes.reserve(votes.size());
  for (const auto& [log_ratio, weight] : votes)
    outcomes.push_back({exceed(estimate_or_default(task), std::exp(log_ratio) - 1), weight});
  return RunTimeDistribution(std::move(outcomes));
}

RunTimePredictor::Moments RunTimePredictor::moments(Time now, const TaskTraits& task) const {
  double excess = 0;
  double logs = 0;
  double squares = 0;
  double overruns = 0;
  for (const auto& [log_ratio, weight] : mixture(now, task)) {
    overruns += log_ratio > 0 ? weight : 0;
    excess += weight * (std::exp(log_ratio) - 1);
    logs += weight * log_ratio;
    squares += weight * log_ratio * log_ratio;
  }
  // An estimate that most peers keep to is a limit, and a stray runaway must not lift the mean above it.
  constexpr double kFewOverruns = 0.25;
  if (overruns < kFewOverruns) excess = std::min(excess, 0.0);
  return {exceed(estimate_or_default(task), excess), std::sqrt(std::max(squares - (logs * logs), 0.0))};
}

std::optional<Time> RunTimePredictor::mean_of_last_two(const TaskTraits& task) const {
  const PeerGroup* const group = groups_.find(peer_keys(task)[kSameUser]);
  if (task.user == TaskTraits::kNoUser || group == nullptr || group->ended.empty()) return std::nullopt;
  const auto last_two = std::span(group->ended).last(std::min<std::size_t>(group->ended.size(), 2));
  return (last_two.front().run_time + last_two.back().run_time) / 2;
}

void RunTimePredictor::note_start(Time now, const Job& job) {
  note_stop(job.id);
  const auto index = static_cast<TaskIndex>(job.id % job.tasks.size());
  const Task& task = job.tasks[index];
  const TaskTraits traits = traits_of(job, task);
  const bool is_timed = job.tasks.size() == 1 && task.unit() == task.instances;
  started_[job.id] = {index, traits, opinions_on(now, traits), is_timed};
  if (!is_timed) return;
  const PeerGroup::Running entry{job.id, now, log_of_time(estimate_or_default(traits))};
  for (const std::uint64_t key : peer_keys(traits))
    push_latest(groups_.change(key).running, entry, kMostRunning);
}

void RunTimePredictor::note_stop(JobId job) {
  const auto started = started_.extract(job);
  if (!started || !started.mapped().is_timed) return;
  for (const std::uint64_t key : peer_keys(started.mapped().traits))
    std::erase_if(groups_.change(key).running,
                  [&](const PeerGroup::Running& peer) { return peer.job == job; });
}

std::vector<PastRun> RunTimePredictor::note_end(const Job& job, std::span<const Time> run_times) {
  ++jobs_ended_;
  std::vector<PastRun> runs;
  const auto started = started_.find(job.id);
  for (std::size_t i = 0; i < std::min(run_times.size(), job.tasks.size()); ++i) {
    if (run_times[i] == kNever) continue;
    const bool has_opinions = started != started_.end() && started->second.task == i;
    learn(runs.emplace_back(PastRun{traits_of(job, job.tasks[i]), run_times[i]}),
          has_opinions ? started->second.opinions : Opinions());
  }
  note_stop(job.id);
  return runs;
}

void RunTimePredictor::learn(const PastRun& run, const Opinions& opinions) {
  const float log_estimate = log_of_time(estimate_or_default(run.traits));
  const float log_ratio = log_of_time(run.run_time) - log_estimate;
  const auto keys = peer_keys(run.traits);
  for (std::size_t level = 0; level < kLevels; ++level) {
    if (const Opinion& said = opinions[level]; said.peers > 0)
      trusts_[trust_index(run.traits, level, said.peers)].add(said.own - said.broader,
                                                              log_ratio - said.broader);
    push_latest(groups_.change(keys[level]).ended, {run.run_time, log_estimate, log_ratio}, kMostEnded);
  }
  if (run.traits.estimate == kNever) {
    ++other_runs_;
    return;
  }
  const auto count = static_cast<double>(++estimated_runs_);
  mean_log_estimate_ += (log_estimate - mean_log_estimate_) / count;
  mean_log_ratio_ += (log_ratio - mean_log_ratio_) / count;
  scaling_.add(log_estimate - mean_log_estimate_, log_ratio - mean_log_ratio_);
}

}  // namespace fedsched
