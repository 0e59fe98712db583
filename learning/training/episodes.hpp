// An episode is one replay that a learner trains or is validated on. This header makes episodes from a
// workload or from synthetic cases.
#pragma once

#include <memory>
#include <vector>

#include "experiments/metrics/metrics_recorder.hpp"
#include "experiments/replay/case.hpp"
#include "experiments/replay/replay.hpp"

namespace fedsched {

/// An Episode is a set of jobs that is replayed from an empty federation.
struct Episode {
  Episode(Case jobs_and_clusters, std::uint64_t seed);

  Case source;
  ReplayInput input;
  /// The first submission.
  Time start = 0;
  /// Where a learner may truncate the replay; see `busy_until`. This is not a terminal state.
  Time cut = 0;
  /// Multiplies the weight of the makespan in the reward of `learned`.
  double makespan_emphasis = 1;
};

/// Replays the episode to its end.
Metrics measure(const Episode& episode, const PolicyParts& parts, const LogSink& sink);

/// What a run trains on, and what it picks its best model by. The two share no job.
struct Episodes {
  /// Returns the same episode for the same number. Any thread may call it.
  std::function<Episode(std::int64_t number)> training;
  std::vector<Episode> validation;
  /// The data, described for people and as a digest that changes with any of the data.
  std::string description;
  std::uint64_t digest = 0;
};

/// Makes episodes of `jobs_each` consecutive jobs. Random windows of the first four fifths are for training,
/// and fixed windows of the last fifth for validation. A workload of under ten jobs serves whole for both.
/// `input` must outlive the result.
Episodes windows_of(const Case& input, std::size_t jobs_each, std::uint64_t seed);

/// The whole case, with this seed's estimates, for training and for validation alike. `input` must outlive
/// the result.
Episodes the_same_each_time(const Case& input, std::uint64_t seed);

/// Trains on each of the sources in turn, and validates on all.
Episodes in_turn(std::vector<Episodes> sources);

/// Synthetic cases of the first `families` families in turn, each with a federation of its own.
Episodes synthetic_families(std::uint64_t seed, std::size_t families = kFamilyNames.size());

/// Such cases of all those families, of which two in ten have no estimates, and up to three in ten have poor
/// ones and unequal instances.
Episodes synthetic_mixture(std::uint64_t seed);

}  // namespace fedsched
