#pragma once

#include <memory>
#include <vector>

#include "experiments/case.hpp"
#include "experiments/replay/replay.hpp"

namespace fedsched {

/// Some jobs, replayed from an empty federation.
struct Episode {
  Episode(Case jobs_and_clusters, std::uint64_t seed);

  Case source;
  ReplayInput input;
  /// The first submission.
  Time start = 0;
  /// Until here, a good policy has work for the whole federation: the later of the last submission and the
  /// time that the work needs. It is the same for every policy, and it is a cut, not an end.
  Time cut = 0;
};

/// What a run trains on, and what it picks its best model by. The two share no job.
struct Episodes {
  /// The same episode for the same number. Any thread may call it.
  std::function<Episode(std::int64_t number)> training;
  std::vector<Episode> validation;
  /// For people, and as a digest that changes with any of the data.
  std::string description;
  std::uint64_t digest = 0;
};

/// Windows of consecutive jobs. Those of the first four fifths train, and fixed ones of the last fifth
/// validate. A workload of under ten jobs serves whole for both. `input` must outlive the result.
Episodes windows_of(const Case& input, std::size_t jobs_each, std::uint64_t seed);

/// Synthetic cases of every family in turn, each with a federation of its own.
Episodes synthetic_families(std::uint64_t seed);

/// The case with only `count` of its jobs, from the one at `first`.
Case slice(const Case& input, std::size_t first, std::size_t count);

}  // namespace fedsched
