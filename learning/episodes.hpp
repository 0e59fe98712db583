#pragma once

#include <vector>

#include "experiments/case.hpp"
#include "experiments/replay/replay.hpp"

namespace fedsched {

/// A window of consecutive jobs, replayed from an empty federation.
struct Episode {
  Workload workload;
  ReplayInput input;
  /// The first submission.
  Time start = 0;
  /// Until here, a good policy has work for the whole federation: the later of the last submission and the
  /// time that the work needs. It is the same for every policy, and it is a cut, not an end.
  Time cut = 0;
};

/// Splits a workload by time: windows from its first four fifths train, and fixed windows from the last fifth
/// validate. A workload of under ten jobs serves whole for both.
class Episodes {
 public:
  /// `input` must outlive it.
  Episodes(const Case& input, std::size_t jobs_each, std::uint64_t seed);

  /// The same window for the same number.
  [[nodiscard]] Episode training(std::int64_t number) const;
  [[nodiscard]] const std::vector<Episode>& validation() const { return validation_; }

 private:
  [[nodiscard]] Episode window(std::size_t first, std::size_t count, std::uint64_t seed) const;

  const Case& input_;
  std::size_t jobs_each_;
  std::uint64_t seed_;
  std::size_t training_jobs_;
  std::vector<Episode> validation_;
};

}  // namespace fedsched
