#include "global/backlog_forecaster.hpp"

#include "common/scheduling/order.hpp"

namespace fedsched {

BacklogForecast BacklogForecaster::forecast(Time now, const JobLine& held,
                                            std::span<const ClusterView> clusters) const {
  Amounts work = held.work();
  for (const ClusterView& cluster : clusters) work += cluster.outstanding_work(now);
  const double horizon = dominant_share(work, capacity_of(clusters));
  return {horizon, pace_.is_arriving(now), pace_.is_steady(now, horizon)};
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
