#include "learning/training/episodes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/base/random.hpp"
#include "common/model/gang.hpp"
#include "common/parse/federation_file.hpp"
#include "common/parse/job_fields.hpp"
#include "common/parse/quantity.hpp"
#include "traces/synthetic/families.hpp"

namespace fedsched {
namespace {

constexpr std::array<std::string_view, 5> kRuleFields = {"priority", "queue", "allowed_clusters",
                                                         "preferred_clusters", "max_wait"};

/// Adds what released checkpoints knew nothing of. It counts only where it is set, so that their digests
/// hold.
std::uint64_t with_sharing(const Job& job, std::uint64_t digest) {
  if (job.preemptible) digest = derive_seed(digest, "preemptible", *job.preemptible ? 1 : 0);
  if (job.split) digest = derive_seed(digest, "split");
  for (const Task& task : job.tasks) {
    if (!task.demand.named.empty()) digest = derive_seed(digest, describe(task.demand));
    if (!task.gang_name.empty()) digest = derive_seed(digest, task.gang_name);
    if (task.checkpoint != kNever) digest = derive_seed(digest, std::to_string(task.checkpoint));
  }
  return digest;
}

std::uint64_t digest_of(const Case& input, std::uint64_t digest) {
  digest = derive_seed(
      digest,
      format_federation(input.federation) + name_of(input.estimates) + std::to_string(input.estimate_scale),
      static_cast<std::uint64_t>(input.message_delay));
  for (const auto& [job, durations, real_runs] : input.workload.jobs) {
    for (std::size_t i = 0; i < durations.size(); ++i) {
      const Task& task = job.tasks[i];
      digest = derive_seed(
          digest, fmt::format("{} {} {} {} {} {} {} {} {} {}", job.id, task.not_before, durations[i],
                              task.estimate, task.instances, task.demand.cpu, task.demand.memory,
                              task.demand.gpu, fmt::join(task.after, ","), fmt::join(task.rates, ",")));
    }
    digest = with_sharing(job, digest);
    if (!has_rules(job)) continue;
    for (const JobField& field : job_fields()) {
      if (std::ranges::count(kRuleFields, std::string_view(field.name)) > 0)
        digest = derive_seed(digest, field.format(job));
    }
    for (const Task& task : job.tasks)
      digest = derive_seed(digest, "kind", Unit{{{&task, task.unit()}}}.kind());
  }
  if (input.estimate_noise != kDefaultEstimateNoise || input.instance_spread > 0 || input.start_delay > 0)
    digest = derive_seed(
        digest, fmt::format("{} {} {}", input.estimate_noise, input.instance_spread, input.start_delay));
  for (const auto& [cluster, node, start, end] : input.outages)
    digest = derive_seed(digest, fmt::format("{} {} {} {}", cluster, node ? *node + 1 : 0, start, end));
  if (const FailureRates& rates = input.failures; rates.any())
    digest = derive_seed(digest, fmt::format("{} {} {}", rates.node_mtbf, rates.cluster_mtbf, rates.repair));
  return digest;
}

Episode synthetic_episode(std::uint64_t seed, std::string_view use, std::int64_t number,
                          std::size_t families) {
  const auto index = static_cast<std::uint64_t>(number);
  const std::uint64_t own_seed = derive_seed(seed, use, index);
  SyntheticCase made = generate_case(static_cast<Family>(index % families), own_seed);
  return {{"synthetic", std::move(made.workload), std::move(made.federation)}, own_seed};
}

Episode mixed_episode(std::uint64_t seed, std::string_view use, std::int64_t number) {
  const auto index = static_cast<std::uint64_t>(number);
  const std::uint64_t own_seed = derive_seed(seed, use, index);
  const auto family = static_cast<Family>(index % kFamilyNames.size());
  SyntheticCase made = generate_case(family, own_seed);
  Case input{"synthetic", std::move(made.workload), std::move(made.federation)};
  const double hardship = Random(derive_seed(own_seed, "hardship")).uniform();
  // With poor estimates the policy would otherwise give up on the makespan, which is then harder to shorten.
  double emphasis = 0.9;
  if (hardship < 0.2) {
    input.estimates = Estimates::kNone;
    emphasis = 1.3;
  } else if (hardship < 0.5 && family != Family::kSmall) {
    input.estimate_noise = 1.5;
    input.instance_spread = 0.5;
    emphasis = 1.6;
  }
  Episode episode(std::move(input), own_seed);
  episode.makespan_emphasis = emphasis;
  return episode;
}

template <class Make>
Episodes synthetic_episodes(const Make& make, std::string description) {
  constexpr std::int64_t kValidationCases = 60;
  Episodes episodes{
      [=](std::int64_t number) { return make("training", number); }, {}, std::move(description)};
  for (std::int64_t i = 0; i < kValidationCases; ++i)
    episodes.digest =
        digest_of(episodes.validation.emplace_back(make("validation", i)).source, episodes.digest);
  return episodes;
}

}  // namespace

Episode::Episode(Case jobs_and_clusters, std::uint64_t seed)
    : source(std::move(jobs_and_clusters)),
      input(make_replay_input(source, seed)),
      start(input.jobs.front()->submit),
      cut(busy_until(source.workload, source.federation)) {}

Metrics measure(const Episode& episode, const PolicyParts& parts, const LogSink& sink) {
  MetricsRecorder recorder(episode.source.workload, episode.source.federation);
  replay_in_process(episode.input, parts, [&](const ReplayLog& log) {
    recorder.add(log);
    sink(log);
  });
  return recorder.metrics();
}

Episodes the_same_each_time(const Case& input, std::uint64_t seed) {
  return {[&input, seed](std::int64_t /*number*/) { return Episode(input, seed); },
          {Episode(input, seed)},
          input.name,
          digest_of(input, 0)};
}

Episodes in_turn(std::vector<Episodes> sources) {
  Episodes episodes;
  std::vector<std::string> descriptions;
  for (Episodes& source : sources) {
    std::ranges::move(source.validation, std::back_inserter(episodes.validation));
    descriptions.push_back(source.description);
    episodes.digest = derive_seed(episodes.digest, "source", source.digest);
  }
  episodes.description = join(descriptions, "; and ");
  episodes.training = [all = std::move(sources)](std::int64_t number) {
    return all[static_cast<std::size_t>(number) % all.size()].training(number);
  };
  return episodes;
}

Episodes windows_of(const Case& input, std::size_t jobs_each, std::uint64_t seed) {
  constexpr std::size_t kFewest = 10;
  constexpr std::size_t kMostWindows = 4;
  const std::size_t all = input.workload.jobs.size();
  const std::size_t holdout = all < kFewest ? all : all / 5;
  const std::size_t training_jobs = all < kFewest ? all : all - holdout;

  Episodes episodes;
  episodes.training = [&input, seed, training_jobs,
                       count = std::min(jobs_each, training_jobs)](std::int64_t number) {
    Random random(derive_seed(seed, "episode", static_cast<std::uint64_t>(number)));
    const std::size_t first = random.below(training_jobs - count + 1);
    return Episode(slice(input, first, count), random.next());
  };
  const std::size_t windows = std::clamp<std::size_t>(holdout / jobs_each, 1, kMostWindows);
  for (std::size_t i = 0; i < windows; ++i) {
    episodes.validation.emplace_back(
        slice(input, all - holdout + (i * holdout / windows), std::min(jobs_each, holdout)), seed);
  }
  episodes.description =
      fmt::format("{}: {}; {}", input.name, describe(input.workload), describe(input.federation));
  episodes.digest = digest_of(input, jobs_each);
  return episodes;
}

Episodes synthetic_families(std::uint64_t seed, std::size_t families) {
  return synthetic_episodes(
      [=](std::string_view use, std::int64_t number) {
        return synthetic_episode(seed, use, number, families);
      },
      fmt::format("synthetic cases of the families {}",
                  fmt::join(std::span(kFamilyNames).first(families), ", ")));
}

Episodes synthetic_mixture(std::uint64_t seed) {
  return synthetic_episodes(
      [=](std::string_view use, std::int64_t number) { return mixed_episode(seed, use, number); },
      fmt::format("synthetic cases of the families {}, with good, poor and no estimates",
                  fmt::join(kFamilyNames, ", ")));
}

}  // namespace fedsched
