// The paper gives four workers of 2-4 cores and 2-4 GB, a CPU-bound pod of 500m, the mixes and the gaps. The
// other figures are this project's choice: three pods of one kind nearly saturate what they are bound by, and
// at the paper's gaps twelve pods run at a time.
#include "traces/synthetic/drs_case.hpp"

#include <fmt/format.h>

namespace fedsched {
namespace {

constexpr std::size_t kPods = 300;
constexpr Time kPodDuration = 240 * kSecond;

constexpr Rates megabytes(std::int64_t net_in, std::int64_t net_out, std::int64_t disk_read,
                          std::int64_t disk_write) {
  return {net_in * kMebibyte, net_out * kMebibyte, disk_read * kMebibyte, disk_write * kMebibyte};
}

Task drs_pod(const char* name, std::int64_t millicores, const Rates& rates) {
  return {name, {millicores, 400 * kMebibyte, 0}, 1, kNoEstimate, 0, {}, rates};
}

NodeGroup worker(const char* name, std::int64_t cores, std::int64_t gibibytes) {
  return {name, 1, {cores * kCore, gibibytes * kGibibyte, 0}, megabytes(100, 100, 100, 100)};
}

}  // namespace

SyntheticCase drs_case(Family family, Random& random) {
  std::vector<Task> mix = {drs_pod("network", 250, megabytes(30, 30, 0, 1)),
                           drs_pod("disk", 250, megabytes(2, 1, 30, 30))};
  mix.insert(mix.end(), family == Family::kDrsCpu ? 4 : 1, drs_pod("cpu", 500, megabytes(2, 1, 1, 1)));
  std::vector<Task> pods;
  while (pods.size() < kPods) pods.push_back(mix[pods.size() % mix.size()]);
  random.shuffle(pods);

  SyntheticCase result{
      {}, {{{"workers", {worker("a", 2, 2), worker("b", 2, 4), worker("c", 4, 2), worker("d", 4, 4)}}}}};
  Time now = 0;
  for (Task& task : pods) {
    const JobId id = result.workload.jobs.size();
    task.not_before = now;
    result.workload.jobs.push_back(
        {{id, fmt::format("{}{}", kSyntheticPrefix, id), now, {task}}, {kPodDuration}});
    now += from_seconds(20 + (family == Family::kDrsRandom ? random.normal() : 0));
  }
  return result;
}

}  // namespace fedsched
