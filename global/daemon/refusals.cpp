#include "global/daemon/refusals.hpp"

#include <algorithm>

namespace fedsched {

void Refusals::add(Time now, ClusterId cluster, std::string why, Time patience,
                   std::span<const ClusterId> possible) {
  constexpr Time kShortestPause = 2 * kSecond;
  constexpr Time kLongestPause = 60 * kSecond;
  // What only a person can mend is not tried again soon while the job has other clusters, in whose queues it
  // would lose its place.
  constexpr Time kPauseForRepair = 600 * kSecond;
  Refusal& refusal = refusals_.try_emplace(cluster, Refusal{cluster}).first->second;
  refusal.why = std::move(why);
  refusal.fatal_from = patience == kNever ? kNever : std::min(refusal.fatal_from, time_after(now, patience));
  refusal.pause = std::clamp(2 * refusal.pause, kShortestPause, kLongestPause);
  refusal.barred_until = now + (patience == kNever ? refusal.pause : kPauseForRepair);
  if (!std::ranges::all_of(possible, [&](ClusterId each) { return refusals_.contains(each); })) return;
  for (auto& [id, each] : refusals_) {
    if (each.fatal_from > now) each.barred_until = std::min(each.barred_until, now + each.pause);
  }
}

bool Refusals::are_final(Time now, std::span<const ClusterId> possible) const {
  return !possible.empty() && std::ranges::all_of(possible, [&](ClusterId cluster) {
    const auto found = refusals_.find(cluster);
    return found != refusals_.end() && found->second.fatal_from <= now;
  });
}

std::vector<ClusterId> Refusals::barred(Time now) const {
  std::vector<ClusterId> clusters;
  for (const auto& [cluster, refusal] : refusals_) {
    if (refusal.barred_until > now) clusters.push_back(cluster);
  }
  return clusters;
}

const Refusals::Refusal* Refusals::next_to_end(Time now) const {
  const Refusal* first = nullptr;
  for (const auto& [cluster, refusal] : refusals_) {
    if (refusal.barred_until > now && (first == nullptr || refusal.barred_until < first->barred_until))
      first = &refusal;
  }
  return first;
}

}  // namespace fedsched
