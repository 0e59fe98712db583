#include "global/usage/queue_peaks.hpp"

#include <algorithm>
#include <utility>

namespace fedsched {
namespace {

QueueSample peaks_of(const QueueSample& a, const QueueSample& b) {
  return {a.time,
          std::max(a.cores, b.cores),
          std::max(a.memory, b.memory),
          std::max(a.gpus, b.gpus),
          std::max(a.queued, b.queued),
          std::max(a.running, b.running)};
}

}  // namespace

void QueuePeaks::add(const std::string& queue, const QueueSample& present) {
  if (const Time minute = present.time - (present.time % kMinute); std::exchange(minute_, minute) != minute) {
    written_.clear();
    database_.change("DELETE FROM queue_peaks WHERE minute < ?", {minute - kKeptFor});
  }
  QueueSample& written = written_[queue];
  if (const QueueSample peaks = peaks_of(written, present); std::exchange(written, peaks) == peaks) return;
  database_.change(
      R"(
    INSERT INTO queue_peaks (minute, queue, cores, memory, gpus, queued, running) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
    ON CONFLICT DO UPDATE SET cores = max(cores, ?3), memory = max(memory, ?4), gpus = max(gpus, ?5),
      queued = max(queued, ?6), running = max(running, ?7))",
      {minute_, queue, present.cores, present.memory, present.gpus, present.queued, present.running});
}

std::vector<QueueSample> QueuePeaks::read(const std::string& queue, Time now, Time span) const {
  constexpr Time kMostSteps = 360;
  const Time step = (((span - 1) / (kMostSteps * kMinute)) + 1) * kMinute;
  const Time from = std::max<Time>(now - span, 0) / step * step;
  std::vector<QueueSample> samples;
  for (Time time = from; time <= now; time += step) samples.push_back({time});
  database_.query("SELECT * FROM queue_peaks WHERE minute BETWEEN ? AND ? AND queue = ?", {from, now, queue},
                  [&](const SqlRow& row) {
                    QueueSample& sample =
                        samples.at(static_cast<std::size_t>((row.integer("minute") - from) / step));
                    sample = peaks_of(sample, {0, row.real("cores"), row.real("memory"), row.real("gpus"),
                                               row.integer("queued"), row.integer("running")});
                  });
  return samples;
}

}  // namespace fedsched
