#include "global/daemon/backlog.hpp"

namespace fedsched {

std::int64_t Backlog::admitted(const Class& key) const {
  const auto found = admitted_.find(key);
  return found != admitted_.end() ? found->second : 0;
}

bool Backlog::has_room(std::int64_t admitted_of_class) const {
  const auto window = static_cast<std::int64_t>(window_);
  return total_ < window || (admitted_of_class <= window / 100 && total_ < 2 * window);
}

bool Backlog::admits(const JobRecord& job) const {
  const Class key = class_of(job);
  return !waiting_.contains(key) && has_room(admitted(key));
}

// Within the highest priority that has room, it picks the queue with the fewest jobs in the window.
std::optional<JobId> Backlog::pop() {
  constexpr std::size_t kMostSeen = 2 * kMaxQueues;
  auto best = waiting_.end();
  std::int64_t fewest = 0;
  std::size_t seen = 0;
  for (auto entry = waiting_.begin(); entry != waiting_.end() && seen++ < kMostSeen; ++entry) {
    if (best != waiting_.end() && entry->first.first != best->first.first) break;
    const std::int64_t count = admitted(entry->first);
    if (!has_room(count) || (best != waiting_.end() && count >= fewest)) continue;
    best = entry;
    fewest = count;
  }
  if (best == waiting_.end()) return std::nullopt;
  const JobId id = best->second.front();
  best->second.pop_front();
  if (best->second.empty()) waiting_.erase(best);
  return id;
}

void Backlog::count(const JobRecord& job, std::int64_t change) {
  total_ += change;
  const auto entry = admitted_.try_emplace(class_of(job)).first;
  entry->second += change;
  if (entry->second == 0) admitted_.erase(entry);
}

}  // namespace fedsched
