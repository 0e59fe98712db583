#include "experiments/compare/queue_changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "experiments/compare/verdicts.hpp"

namespace fedsched {
namespace {

std::string describe_loss(const QueueChange& change) {
  const std::string name = printable(change.figures.name);
  if (const std::int64_t refused = change.baseline.jobs - change.figures.jobs; refused > 0)
    return fmt::format("{} ({} cannot run)", name, counted(refused, "job"));
  return fmt::format("{} (mean wait from {} to {})", name, describe_span(change.baseline.mean_wait),
                     describe_span(change.figures.mean_wait));
}

}  // namespace

std::vector<QueueChange> queue_changes(const Comparison& comparison) {
  if (comparison.cases.size() != 1) return {};
  const std::size_t policies = comparison.policies.size();
  std::map<std::string, std::vector<QueueFigures>> means;
  for (std::size_t policy = 0; policy < policies; ++policy) {
    for (std::size_t seed = 0; seed < comparison.seeds.size(); ++seed) {
      for (const QueueFigures& queue : comparison.trial(0, policy, seed).metrics.queues) {
        QueueFigures& mean =
            means.try_emplace(queue.name, policies, QueueFigures{queue.name}).first->second[policy];
        mean.jobs = queue.jobs;
        for (const auto figure :
             {&QueueFigures::mean_wait, &QueueFigures::p90_wait, &QueueFigures::worst_wait,
              &QueueFigures::mean_jct, &QueueFigures::share, &QueueFigures::cost})
          mean.*figure += (queue.*figure - mean.*figure) / static_cast<double>(seed + 1);
      }
    }
  }
  const std::vector<std::size_t> order = ranking(comparison);
  std::vector<QueueChange> changes;
  for (const auto& [name, figures] : means) {
    for (const std::size_t policy : order)
      changes.push_back({policy, figures[policy], figures[comparison.baseline]});
  }
  return changes;
}

std::vector<std::string> describe_losers(const Comparison& comparison) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<QueueChange> changes = queue_changes(comparison);
  const std::size_t queues = changes.size() / comparison.policies.size();
  if (queues == 0) return {};
  // The queues that lose most in all come first.
  std::ranges::stable_sort(changes, std::greater<>(), [](const QueueChange& change) {
    return std::pair(
        change.baseline.jobs - change.figures.jobs,
        (change.figures.mean_wait - change.baseline.mean_wait) * static_cast<double>(change.figures.jobs));
  });
  std::vector<std::string> sentences;
  for (const std::size_t policy : ranking(comparison)) {
    if (policy == comparison.baseline) continue;
    std::vector<std::string> losers;
    for (const QueueChange& change : changes) {
      if (change.policy == policy && change.loses()) losers.push_back(describe_loss(change));
    }
    const std::size_t count = losers.size();
    losers.resize(std::min(count, kMostNamed));
    if (count > kMostNamed) losers.push_back(fmt::format("and {} more", count - kMostNamed));
    sentences.push_back(count == 0 ? fmt::format("With {}, no queue loses.", comparison.label(policy))
                                   : fmt::format("With {}, {} of {} {}: {}.", comparison.label(policy), count,
                                                 counted(static_cast<std::int64_t>(queues), "queue"),
                                                 count == 1 ? "loses" : "lose", join(losers, ", ")));
  }
  return sentences;
}

}  // namespace fedsched
