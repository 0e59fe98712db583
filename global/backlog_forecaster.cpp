#include "global/backlog_forecaster.hpp"

#include "common/scheduling/order.hpp"

namespace fedsched {

void BacklogForecaster::note_arrival(Time submit) {
  constexpr std::size_t kArrivalsKept = 16;
  if (arrivals_.empty() || submit > arrivals_.back()) arrivals_.push_back(submit);
  if (arrivals_.size() > kArrivalsKept) arrivals_.pop_front();
}

BacklogForecast BacklogForecaster::forecast(Time now, const JobLine& held,
                                            std::span<const ClusterView> clusters) const {
  Amounts work = held.work();
  for (const ClusterView& cluster : clusters) work += cluster.outstanding_work(now);
  // Jobs are still coming unless the pause has lasted half as long as the latest arrivals took.
  const bool arriving =
      !arrivals_.empty() && now - arrivals_.back() < (arrivals_.back() - arrivals_.front()) / 2;
  return {dominant_share(work, capacity_of(clusters)), arriving};
}

bool BacklogForecaster::should_send(ClusterId cluster, const BacklogForecast& forecast) {
  BacklogForecast& last = last_sent_[cluster];
  if (!has_moved(last.horizon_seconds, forecast.horizon_seconds) && last.arriving == forecast.arriving)
    return false;
  last = forecast;
  return true;
}

void BacklogForecaster::reset(ClusterId cluster) {
  if (cluster == last_sent_.size()) last_sent_.emplace_back();
  last_sent_[cluster] = {};
}

}  // namespace fedsched
