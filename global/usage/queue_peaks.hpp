#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/base/time.hpp"
#include "common/storage/database.hpp"

namespace fedsched {

/// A QueueSample has the peaks of what a queue used, and of its numbers of jobs, in the span that begins at
/// `time`.
struct QueueSample {
  Time time = 0;
  double cores = 0;
  double memory = 0;
  double gpus = 0;
  std::int64_t queued = 0;
  std::int64_t running = 0;

  friend bool operator==(const QueueSample&, const QueueSample&) = default;
};

/// QueuePeaks holds, in the job store's database, each queue's peaks in every minute of the last week. It
/// writes only when a peak rises, and nothing for an idle queue. The database must outlive it, and the
/// database's owner commits.
class QueuePeaks {
 public:
  static constexpr Time kMinute = 60 * kSecond;
  static constexpr Time kKeptFor = Time{7} * 24 * 60 * kMinute;

  explicit QueuePeaks(Database& database) : database_(database) {}

  /// Takes in the present state of a queue that has unfinished jobs.
  void add(const std::string& queue, const QueueSample& present);
  /// Divides the `span` before `now` into a few hundred steps of whole minutes, and returns their peaks.
  [[nodiscard]] std::vector<QueueSample> read(const std::string& queue, Time now, Time span) const;

 private:
  Database& database_;
  Time minute_ = 0;
  /// The peaks that were last written in that minute, by queue.
  std::map<std::string, QueueSample> written_;
};

}  // namespace fedsched
