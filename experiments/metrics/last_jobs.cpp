#include "experiments/metrics/last_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

/// The cluster's mean reserved share between two times, in percent.
double percent_reserved(const History& history, const ClusterHistory& cluster, Time from, Time until) {
  const Series& shares = cluster.utilization;
  double sum = 0;
  for (std::size_t step = 0; step < shares.size(); ++step) {
    const Time begin = history.origin + (static_cast<Time>(step) * history.step);
    sum += shares[step] *
           to_seconds(std::max<Time>(std::min(until, begin + history.step) - std::max(from, begin), 0));
  }
  return 100 * sum / to_seconds(until - from);
}

std::string explain_first_wait(const JobSpan& span, std::span<const JobSpan> spans, const History& history) {
  const std::int64_t ahead = std::ranges::count_if(
      spans, [&](const JobSpan& other) { return other.job > span.job && other.start < span.start; });
  return fmt::format(
      "It waited {} to start, while its cluster was {:.0f}% reserved{}.",
      describe_span(to_seconds(span.start - span.submit)),
      percent_reserved(history, history.clusters[span.cluster], span.submit, span.start),
      ahead > 0 ? fmt::format("; {} behind it in the workload started first", counted(ahead, "job")) : "");
}

std::string explain_stretch(const JobSpan& span, Time stretch, const History& history) {
  const auto reserved_in = [&](const ClusterHistory& cluster) {
    return percent_reserved(history, cluster, span.start, span.end);
  };
  const double own = reserved_in(history.clusters[span.cluster]);
  const ClusterHistory& emptiest = *std::ranges::min_element(history.clusters, {}, reserved_in);
  return fmt::format(
      "Once started, it lost {} as its instances queued or ran again, in a cluster that was {:.0f}% "
      "reserved{}.",
      describe_span(to_seconds(stretch)), own,
      reserved_in(emptiest) + 20 < own
          ? fmt::format(" while {} was {:.0f}%", printable(emptiest.name), reserved_in(emptiest))
          : "");
}

std::string explain_length(Time length, const Job* seen) {
  std::string text = fmt::format("It takes {} even without waiting", describe_span(to_seconds(length)));
  if (seen == nullptr) return text + ".";
  const Time expected = std::ranges::max(paths_to_end(*seen, expected_run_times(*seen)));
  if (3 * expected < 2 * length)
    text += fmt::format(", though its estimate was {}", describe_span(to_seconds(expected)));
  return text + ".";
}

/// Names what narrows the job's choice of nodes, if that is much; else empty.
std::string explain_choice(const Job& job, const Federation& federation) {
  std::int64_t fewest = kMaxNodes;
  for (const Task& task : job.tasks) {
    std::int64_t nodes = 0;
    for (const Cluster& cluster : federation.clusters) {
      for (const NodeGroup& group : cluster.groups) {
        if (task.demand.fits_in(group.capacity) && matches(task.selector, group.labels)) nodes += group.count;
      }
    }
    fewest = std::min(fewest, nodes);
  }
  const auto all = static_cast<std::int64_t>(federation.node_count());
  std::string text = fewest > 0 && 4 * fewest <= all ? fmt::format(" Only {} of {} can hold it.",
                                                                   with_commas(fewest), counted(all, "node"))
                                                     : "";
  const auto queue = std::ranges::find(federation.rules.queues, job.queue, &QueueSpec::name);
  if (queue == federation.rules.queues.end() || queue->burst_after == 0 || !federation.has_elastic_nodes())
    return text;
  return text + (queue->burst_after == kNever ? " Its queue may not use elastic nodes."
                                              : fmt::format(" Its queue may use elastic nodes only after {}.",
                                                            describe_span(to_seconds(queue->burst_after))));
}

/// A sentence for each part of the job's time that matters, the largest first.
std::string explain_lateness(const TraceJob& entry, const Job* seen, const JobSpan& span,
                             std::span<const JobSpan> spans, const History& history,
                             const Federation& federation) {
  const Time length = entry.least_completion();
  const Time arrival = span.submit - history.origin;
  const Time wait = span.start - span.submit;
  const Time stretch = span.end - span.start - length;
  const Time negligible = (span.end - span.submit) / 50;
  std::vector<std::pair<Time, std::string>> causes = {{length, explain_length(length, seen)}};
  if (arrival > negligible)
    causes.emplace_back(arrival,
                        fmt::format("It came {} after the first job.", describe_span(to_seconds(arrival))));
  if (wait > negligible) causes.emplace_back(wait, explain_first_wait(span, spans, history));
  if (stretch > negligible) causes.emplace_back(stretch, explain_stretch(span, stretch, history));
  std::ranges::stable_sort(causes, std::greater<>(), [](const auto& cause) { return cause.first; });
  std::vector<std::string> sentences;
  sentences.reserve(causes.size());
  for (auto& [time, sentence] : causes) sentences.push_back(std::move(sentence));
  if (wait <= negligible && stretch <= negligible)
    return join(sentences, " ") + " No schedule could have ended it much sooner.";
  return join(sentences, " ") + explain_choice(entry.job, federation);
}

}  // namespace

std::vector<LastJob> last_jobs(const Workload& workload, const Federation& federation,
                               std::span<const JobPtr> seen, std::span<const JobSpan> spans,
                               const History& history) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<JobSpan> latest(std::min(spans.size(), kMostNamed));
  std::ranges::partial_sort_copy(spans, latest, [](const JobSpan& a, const JobSpan& b) {
    return std::pair(a.end, a.job) > std::pair(b.end, b.job);
  });
  std::vector<LastJob> jobs;
  for (const JobSpan& span : latest) {
    if (latest.front().end - span.end > (latest.front().end - history.origin) / 10) break;
    const TraceJob& entry = workload.jobs[span.job];
    jobs.push_back({span, explain_lateness(entry, seen.empty() ? nullptr : seen[span.job].get(), span, spans,
                                           history, federation)});
  }
  return jobs;
}

}  // namespace fedsched
