#include "global/usage/usage_store.hpp"

#include <algorithm>
#include <utility>

namespace fedsched {
namespace {

Spending spending_in(const SqlRow& row) {
  return {row.real("core_seconds"), row.real("gpu_seconds"), row.real("cost")};
}

}  // namespace

void UsageStore::add(const UsageKey& key, Time from, Time until, const Spending& spent,
                     const Spending& lost) {
  if (spent == Spending() && lost == Spending()) return;
  for_each_hour(from, until,
                [&](Time hour, double part) { add_to_hour(key, hour, {spent * part, lost * part}); });
}

void UsageStore::save_meter(const Attempt& attempt, const Meter& meter) {
  database_.change(
      "REPLACE INTO meters (job, attempt, until, core_seconds, gpu_seconds, cost) VALUES (?, ?, ?, ?, ?, ?)",
      {attempt.job, attempt.number, meter.booked_until, meter.booked.core_seconds, meter.booked.gpu_seconds,
       meter.booked.cost});
}

Meter UsageStore::meter(const Attempt& attempt) const {
  Meter meter;
  database_.query(
      "SELECT * FROM meters WHERE job = ? AND attempt = ?", {attempt.job, attempt.number},
      [&](const SqlRow& row) { meter = {.booked_until = row.integer("until"), .booked = spending_in(row)}; });
  return meter;
}

void UsageStore::remove_meter(const Attempt& attempt) {
  database_.change("DELETE FROM meters WHERE job = ? AND attempt = ?", {attempt.job, attempt.number});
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
      {hour, key.queue, key.user, key.cluster, sums.spent.core_seconds, sums.spent.gpu_seconds,
       sums.spent.cost, sums.lost.core_seconds, sums.lost.gpu_seconds, sums.jobs, sums.wait_seconds,
       sums.longest_wait});
  if (totals_) (*totals_)[key].add(sums);
}

UsageTable UsageStore::between(Time from, Time until) const {
  UsageTable table;
  database_.query("SELECT * FROM usage WHERE hour >= ? AND hour < ?", {from, until}, [&](const SqlRow& row) {
    table[{row.bytes("queue"), row.bytes("user"), row.bytes("cluster")}].add(
        {spending_in(row),
         {row.real("lost_core_seconds"), row.real("lost_gpu_seconds")},
         row.integer("jobs"),
         row.real("wait_seconds"),
         row.real("longest_wait")});
  });
  return table;
}

const UsageTable& UsageStore::counters() const {
  for (const auto& [key, sums] : totals_ ? *totals_ : totals_.emplace(between(0, kNever))) {
    const Spending before = std::exchange(counters_[key], sums).spent;
    counters_[key].spent = {std::max(before.core_seconds, sums.spent.core_seconds),
                            std::max(before.gpu_seconds, sums.spent.gpu_seconds),
                            std::max(before.cost, sums.spent.cost)};
  }
  return counters_;
}

std::map<std::string, WaitCounts> UsageStore::waits() const {
  std::map<std::string, WaitCounts> queues;
  database_.query("SELECT queue, bucket, jobs FROM waits", {}, [&](const SqlRow& row) {
    queues[row.bytes("queue")].at(row.natural("bucket")) = row.integer("jobs");
  });
  return queues;
}

}  // namespace fedsched
