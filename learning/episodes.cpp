#include "learning/episodes.hpp"

#include <algorithm>

#include "common/random.hpp"

namespace fedsched {

Episodes::Episodes(const Case& input, std::size_t jobs_each, std::uint64_t seed)
    : input_(input), jobs_each_(jobs_each), seed_(seed), training_jobs_(input.workload.jobs.size()) {
  constexpr std::size_t kFewest = 10;
  constexpr std::size_t kMostWindows = 4;
  const std::size_t all = input.workload.jobs.size();
  const std::size_t held_back = all < kFewest ? all : all / 5;
  if (all >= kFewest) training_jobs_ -= held_back;
  const std::size_t windows = std::clamp<std::size_t>(held_back / jobs_each, 1, kMostWindows);
  for (std::size_t i = 0; i < windows; ++i) {
    validation_.push_back(
        window(all - held_back + (i * held_back / windows), std::min(jobs_each, held_back), seed));
  }
}

Episode Episodes::training(std::int64_t number) const {
  Random random(derive_seed(seed_, "episode", static_cast<std::uint64_t>(number)));
  const std::size_t count = std::min(jobs_each_, training_jobs_);
  const std::size_t first = random.below(training_jobs_ - count + 1);
  return window(first, count, random.next());
}

Episode Episodes::window(std::size_t first, std::size_t count, std::uint64_t seed) const {
  Episode episode;
  const std::span<const TraceJob> jobs = std::span(input_.workload.jobs).subspan(first, count);
  episode.workload.jobs.assign(jobs.begin(), jobs.end());
  sort_jobs(episode.workload);
  episode.input = make_replay_input(episode.workload, input_.federation, input_.estimates, seed);
  Amounts work;
  for (const TraceJob& entry : jobs) work += entry.work();
  episode.start = jobs.front().job.submit;
  const double needed = std::clamp(dominant_share(work, input_.federation.capacity()), 1.0, 1e9);
  episode.cut = std::max(jobs.back().job.submit, episode.start + from_seconds(needed));
  return episode;
}

}  // namespace fedsched
