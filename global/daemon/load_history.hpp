#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "common/base/time.hpp"

namespace fedsched {

struct LoadSample {
  Time time = 0;
  std::int64_t queued = 0;
  /// By ClusterId: the reserved share of the cluster's busiest resource, or -1 if it was disconnected.
  std::vector<float> reserved;
};

/// A LoadHistory keeps the last hour of the federation's load for the dashboard's charts, oldest sample
/// first. It is not stored. The daemon's loop thread fills it, and an HTTP thread works on a copy.
class LoadHistory {
 public:
  /// Whether it is time for another sample.
  [[nodiscard]] bool is_due(Time now) const {
    return samples_.empty() || now >= samples_.back().time + kPeriod;
  }
  void add(LoadSample sample) {
    samples_.push_back(std::move(sample));
    if (samples_.size() > kMostSamples) samples_.pop_front();
  }

  /// The clusters after it move down by one id.
  void remove_cluster(std::uint32_t id) {
    for (LoadSample& sample : samples_) {
      if (id < sample.reserved.size()) sample.reserved.erase(sample.reserved.begin() + id);
    }
  }

  [[nodiscard]] auto begin() const { return samples_.begin(); }
  [[nodiscard]] auto end() const { return samples_.end(); }

 private:
  static constexpr Time kPeriod = 5 * kSecond;
  static constexpr std::size_t kMostSamples = 720;

  std::deque<LoadSample> samples_;
};

}  // namespace fedsched
