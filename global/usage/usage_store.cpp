#include "global/usage/usage_store.hpp"

#include <algorithm>

namespace fedsched {

void UsageStore::add(const UsageKey& key, const Charge& charge) {
  charge.for_each_hour([&](Time hour, const UsageTotals& sums) { add_to_hour(key, hour, sums); });
}

void UsageStore::add_start(const UsageKey& key, Time submitted, Time started) {
  const double wait = to_seconds(started - submitted);
  add_to_hour(key, started - (started % kUsagePeriod),
              {.jobs = 1, .wait_seconds = wait, .longest_wait = wait});
  const auto bucket = std::ranges::count_if(
      kWaitBounds, [&](std::int64_t bound) { return static_cast<double>(bound) < wait; });
  database_.change(
      "INSERT INTO waits (queue, bucket, jobs) VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET jobs = jobs + 1",
      {key.queue, bucket});
}

void UsageStore::add_to_hour(const UsageKey& key, Time hour, const UsageTotals& sums) {
  database_.change(
      R"(
    INSERT INTO usage (hour, queue, user, cluster, core_seconds, gpu_seconds, cost, lost_core_seconds,
      lost_gpu_seconds, jobs, wait_seconds, longest_wait) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
    ON CONFLICT DO UPDATE SET core_seconds = core_seconds + ?5, gpu_seconds = gpu_seconds + ?6, cost = cost + ?7,
      lost_core_seconds = lost_core_seconds + ?8, lost_gpu_seconds = lost_gpu_seconds + ?9, jobs = jobs + ?10,
      wait_seconds = wait_seconds + ?11, longest_wait = max(longest_wait, ?12))",
      {hour, key.queue, key.user, key.cluster, sums.core_seconds, sums.gpu_seconds, sums.cost,
       sums.lost_core_seconds, sums.lost_gpu_seconds, sums.jobs, sums.wait_seconds, sums.longest_wait});
  if (totals_) (*totals_)[key].add(sums);
}

UsageTable UsageStore::between(Time from, Time until) const {
  UsageTable table;
  database_.query("SELECT * FROM usage WHERE hour >= ? AND hour < ?", {from, until}, [&](const SqlRow& row) {
    table[{row.bytes("queue"), row.bytes("user"), row.bytes("cluster")}].add(
        {row.real("core_seconds"), row.real("gpu_seconds"), row.real("cost"), row.real("lost_core_seconds"),
         row.real("lost_gpu_seconds"), row.integer("jobs"), row.real("wait_seconds"),
         row.real("longest_wait")});
  });
  return table;
}

const UsageTable& UsageStore::totals() const {
  return totals_ ? *totals_ : totals_.emplace(between(0, kNever));
}

std::map<std::string, WaitCounts> UsageStore::waits() const {
  std::map<std::string, WaitCounts> queues;
  database_.query("SELECT queue, bucket, jobs FROM waits", {}, [&](const SqlRow& row) {
    queues[row.bytes("queue")].at(row.natural("bucket")) = row.integer("jobs");
  });
  return queues;
}

}  // namespace fedsched
