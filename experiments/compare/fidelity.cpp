#include "experiments/compare/fidelity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/parse/quantity.hpp"
#include "experiments/compare/verdicts.hpp"

namespace fedsched {
namespace {

void add_waits(const Metrics& metrics, double weight, FidelityVerdict::Waits& waits) {
  waits.mean += weight * metrics.mean_wait;
  waits.p90 += weight * metrics.p90_wait;
  waits.p99 += weight * metrics.p99_wait;
}

bool is_far_off(double modelled, double real) {
  constexpr double kMinute = 60;
  return std::abs(modelled - real) > std::max(real / 4, kMinute);
}

}  // namespace

std::optional<FidelityVerdict> judge_fidelity(const Comparison& comparison) {
  if (!comparison.fidelity) return std::nullopt;
  FidelityVerdict verdict{comparison.fidelity->policy.name, {}, {}, false, {}};
  const std::size_t best = ranking(comparison).front();
  FidelityVerdict::Waits chosen;
  const double weight = 1 / static_cast<double>(comparison.cases.size());
  for (std::size_t i = 0; i < comparison.cases.size(); ++i) {
    add_waits(comparison.trial(i, comparison.position_of(kAsRan), 0).metrics, weight, verdict.real);
    add_waits(comparison.fidelity->metrics[i], weight, verdict.modelled);
    add_waits(comparison.trial(i, best, 0).metrics, weight, chosen);
  }
  const FidelityVerdict::Waits& real = verdict.real;
  const FidelityVerdict::Waits& modelled = verdict.modelled;
  verdict.is_far = is_far_off(modelled.mean, real.mean) || is_far_off(modelled.p90, real.p90);
  verdict.text = fmt::format(
      "{}our model of your present scheduler, {}, comes {} what really happened: a mean wait of {} against "
      "{}, and a "
      "p90 wait of {} against {}.",
      verdict.is_far ? "Warning: " : "As a check, ", verdict.policy,
      verdict.is_far ? "out far from" : "near to", describe_span(modelled.mean), describe_span(real.mean),
      describe_span(modelled.p90), describe_span(real.p90));
  if (!is_comparable(comparison, comparison.position_of(kAsRan))) {
    verdict.is_far = true;
    verdict.text =
        "Warning: the history does not fit these nodes. What really ran would have filled them more than "
        "once, so as-ran is no baseline here; give the federation that you had.";
    return verdict;
  }
  if (!verdict.is_far) return verdict;
  verdict.shows_no_gain = chosen.mean < real.mean && chosen.mean >= modelled.mean;
  verdict.text +=
      modelled.mean < real.mean
          ? " Part of any saving against as-ran is then drains, limits and reservations that the history "
            "does not show, and that would hold back another policy too."
          : " The federation may lack nodes that you had, or your scheduler may do better than the model. "
            "Drains, limits and reservations are not in the history either.";
  const Policy& winner = comparison.policies[best];
  const bool is_the_model = winner.name == verdict.policy &&
                            (comparison.federations.empty() || comparison.federation_of[best] == 0);
  if (!winner.is_as_ran() && !is_the_model)
    verdict.text += fmt::format(
        " Trust the difference between two replays instead: {} has a mean wait of {}, against the model's "
        "{}.",
        comparison.label(best), describe_span(chosen.mean), describe_span(modelled.mean));
  if (comparison.cases.front().sized)
    verdict.text += " The federation was sized to the workload; give your own with --federation.";
  return verdict;
}

}  // namespace fedsched
