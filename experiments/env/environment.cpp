#include "experiments/env/environment.hpp"

#include <utility>

#include "common/scheduling/orders/imported.hpp"
#include "experiments/replay/replay.hpp"
#include "global/controllers/imported.hpp"
#include "global/policies/imported.hpp"
#include "local/policies/imported.hpp"
#include "policy/imported_model.hpp"

namespace fedsched {
namespace {

/// Unwinds a replay that is not wanted any more.
struct EpisodeAbandoned : std::exception {};

PolicyParts with_decider(PolicyParts parts, const std::string& part,
                         const std::shared_ptr<Decider>& decider) {
  if (part == "route") parts.router = [=](std::size_t /*clusters*/) { return make_imported_router(decider); };
  if (part == "order") parts.order = [=] { return make_imported_order(decider); };
  if (part == "place")
    parts.placer = [=](ClusterId /*cluster*/, std::size_t /*nodes*/) {
      return make_imported_placer(decider);
    };
  if (part == "control") parts.controller = [=] { return make_imported_controller(decider); };
  return parts;
}

/// A RemoteEpisode is one replay, whose decisions go over the link.
class RemoteEpisode final : public Decider {
 public:
  RemoteEpisode(const Case& input, const EnvSettings& settings, EnvLink& link)
      : input_(input),
        settings_(settings),
        link_(link),
        rewards_(input.workload, input.federation, settings.reward),
        start_(input.workload.jobs.front().job.submit),
        now_(start_),
        last_step_(start_) {}

  /// Returns the request that follows the episode.
  EnvRequest run(const PolicyParts& others, std::uint64_t seed) {
    // The parts end with the replay, so they need not own their decider.
    const std::shared_ptr<Decider> self(std::shared_ptr<Decider>(), this);
    MetricsRecorder recorder(input_.workload, input_.federation);
    const LogSink sink = [&](const ReplayLog& log) {
      recorder.add(log);
      rewards_.add(log);
    };
    Choice nothing{
        {}, std::vector<bool>(layout_of_part(settings_.part, input_.federation.clusters.size()).actions)};
    nothing.allowed.front() = true;
    try {
      replay_in_process(make_replay_input(input_, seed), with_decider(others, settings_.part, self), sink,
                        kNever, [&](Time now) { now_ = now; });
      // A reset cannot end an episode, so one without any decision gets an action that changes nothing.
      if (steps_ == 0) decide(nothing, 0);
    } catch (const EpisodeAbandoned&) {
      return next_;
    }
    const Metrics metrics = recorder.metrics();
    now_ = std::max(last_step_, std::min(now_, start_ + from_seconds(metrics.makespan)));
    EnvStep last = step_to(nothing);
    last.metrics = &metrics;
    link_.answer(last);
    return link_.receive();
  }

  std::size_t decide(const Choice& choice, std::size_t usual) override {
    EnvStep step = step_to(choice);
    step.truncated = steps_ > 0 && steps_ == settings_.max_steps;
    link_.answer(step);
    next_ = link_.receive();
    if (step.truncated || next_.kind != EnvRequest::Kind::kAction) throw EpisodeAbandoned();
    ++steps_;
    const std::size_t action = next_.value.value_or(choice.allowed.size());
    if (action < choice.allowed.size() && choice.allowed[action]) return action;
    ++invalid_actions_;
    return usual;
  }

 private:
  /// A reset has no reward, so what comes before the first decision counts for the first action.
  EnvStep step_to(const Choice& choice) {
    EnvStep step{.choice = &choice, .time = to_seconds(now_ - start_), .invalid_actions = invalid_actions_};
    if (steps_ == 0) return step;
    const double total = rewards_.total_until(now_);
    step.reward = total - std::exchange(rewarded_, total);
    step.elapsed = to_seconds(now_ - std::exchange(last_step_, now_));
    return step;
  }

  const Case& input_;
  const EnvSettings& settings_;
  EnvLink& link_;
  RewardMeter rewards_;
  Time start_;
  Time now_;
  Time last_step_;
  double rewarded_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t invalid_actions_ = 0;
  EnvRequest next_;
};

void check_parts(const Federation& federation, const PolicyParts& parts) {
  parts.router(federation.clusters.size());
  parts.order();
  parts.controller();
  for (ClusterId id = 0; id < federation.clusters.size(); ++id)
    parts.placer(id, federation.clusters[id].node_count());
}

}  // namespace

void serve_environment(const Case& input, const Policy& policy, const EnvSettings& settings, EnvLink& link) {
  const ChoiceLayout layout = layout_of_part(settings.part, input.federation.clusters.size());
  check_parts(input.federation, with_decider(parts_of(policy, settings.seed), settings.part, nullptr));
  link.greet(layout);
  const std::size_t jobs = input.workload.jobs.size();
  const auto wanted = static_cast<std::size_t>(settings.episode_jobs);
  std::uint64_t next_seed = settings.seed;
  for (EnvRequest request = link.receive(); request.kind != EnvRequest::Kind::kEnd;) {
    if (request.kind == EnvRequest::Kind::kAction) {
      link.refuse("no episode is under way; reset first");
      request = link.receive();
      continue;
    }
    const std::uint64_t seed = request.value.value_or(next_seed);
    next_seed = seed + 1;
    std::optional<Case> window;
    if (wanted > 0 && wanted < jobs)
      window = slice(input, Random(derive_seed(seed, "window")).below(jobs - wanted + 1), wanted);
    request = RemoteEpisode(window ? *window : input, settings, link).run(parts_of(policy, seed), seed);
  }
}

}  // namespace fedsched
