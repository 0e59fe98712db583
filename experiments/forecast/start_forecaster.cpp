#include "experiments/forecast/start_forecaster.hpp"

#include "common/base/parallel.hpp"
#include "common/base/process.hpp"
#include "common/base/random.hpp"
#include "experiments/forecast/future.hpp"

namespace fedsched {
namespace {

std::vector<StartForecast> forecast_starts(const Snapshot& snapshot, std::span<const JobId> jobs,
                                           const Policy& policy, std::uint64_t seed,
                                           BoundCalibration& calibration) {
  constexpr std::size_t kFutures = 5;
  const Present present(snapshot);
  seed = derive_seed(seed, "forecast", static_cast<std::uint64_t>(snapshot.now));
  std::vector<std::vector<Time>> futures(kFutures);
  for_each_in_parallel(kFutures, available_cores(), [&](std::size_t i, const std::atomic<bool>& /*failed*/) {
    futures[i] = starts_in_future(snapshot, present, policy, jobs, {i, kFutures, seed});
  });
  calibration.update(snapshot);
  std::vector<StartForecast> forecasts;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    std::vector<Time> starts(kFutures);
    std::ranges::transform(futures, starts.begin(),
                           [&](const std::vector<Time>& future) { return future[i]; });
    std::ranges::sort(starts);
    forecasts.push_back({jobs[i], starts[kFutures / 2], calibration.bound_for(jobs[i], starts.back())});
  }
  return forecasts;
}

}  // namespace

StartForecaster make_start_forecaster(Policy policy, std::uint64_t seed,
                                      std::shared_ptr<BoundCalibration> calibration) {
  // The policy service learns from what it is asked, so it must not hear of futures.
  if (policy.asks_service()) policy.place = "weighted";
  return [policy = std::move(policy), seed, calibration = std::move(calibration)](
             const Snapshot& snapshot, std::span<const JobId> jobs) {
    return forecast_starts(snapshot, jobs, policy, seed, *calibration);
  };
}

}  // namespace fedsched
