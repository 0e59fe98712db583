#include "experiments/compare/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/parallel.hpp"
#include "experiments/metrics/figures.hpp"
#include "experiments/replay/as_ran.hpp"

namespace fedsched {
namespace {

std::size_t find_baseline(const Suite& suite, const std::vector<Policy>& policies) {
  const char* const usual = std::ranges::any_of(policies, &Policy::is_as_ran) ? kAsRan : "least-load";
  const Policy wanted = parse_compared_policy(suite.baseline.empty() ? usual : suite.baseline);
  auto found = std::ranges::find(policies, wanted.name, &Policy::name);
  if (found == policies.end() && wanted.models.empty())
    found = std::ranges::find(policies, wanted.parts(), &Policy::parts);
  if (found != policies.end()) return static_cast<std::size_t>(found - policies.begin());
  if (suite.baseline.empty()) return 0;
  throw InputError(
      fmt::format("the baseline {} is not among the policies; add it to them", quote(suite.baseline)));
}

bool needs(const Study& study, FigureSpec::Needs meter) {
  const auto needs_it = [&](const std::string& figure) { return find_figure(figure).needs == meter; };
  return std::ranges::any_of(study.figures, needs_it) ||
         std::ranges::any_of(study.claims, needs_it, &Claim::figure);
}

/// A packing test has one figure, and a replay has all the others.
void resolve_packing(Comparison& comparison) {
  Study& study = comparison.study;
  const bool packs = comparison.packs();
  if (std::ranges::any_of(comparison.cases, [&](const Case& input) { return (input.pack > 0) != packs; }))
    throw InputError("some cases have `pack` and some have not; put them in two suites");
  for (const TrainingSpec& training : study.trainings) {
    if (training.on.empty() ? packs : std::ranges::any_of(training.on, [](const CaseSpec& on) {
          return on.pack > 0;
        }))
      throw InputError("no model is trained on a packing test; give `on` cases without `pack`");
  }
  if (packs && study.figures.empty()) study.figures = {"gpu_allocated"};
  std::vector<std::string> figures = study.figures;
  for (const Claim& claim : study.claims) figures.push_back(claim.figure);
  for (const std::string& figure : figures) {
    if ((find_figure(figure).needs == FigureSpec::Needs::kPacking) == packs) continue;
    throw InputError(fmt::format("the figure {} is only for cases {} `pack`; leave it out", figure,
                                 packs ? "without" : "with"));
  }
}

bool is_named(const Case& input, const std::vector<std::string>& names) {
  return names.empty() || std::ranges::any_of(names, [&](const std::string& name) {
           return name == input.name || name + " (synthetic)" == input.name || name == input.family;
         });
}

void check_policies(const Comparison& comparison, const Case& input) {
  for (const Policy& policy : comparison.policies) {
    const auto trains_it = [&](const TrainingSpec& training) {
      return training.policy == policy.name && is_named(input, training.serves);
    };
    if (policy.is_as_ran()) {
      check_real_starts(input);
    } else if (std::ranges::none_of(comparison.study.trainings, trains_it)) {
      policy.check(input.federation);
    }
  }
}

/// Lists the policies once for each federation. The history happened only on the first.
void cross_with_federations(Comparison& comparison) {
  const std::vector<Policy> policies = std::exchange(comparison.policies, {});
  if (std::ranges::all_of(policies, &Policy::is_as_ran))
    throw InputError("as-ran cannot tell what another federation would do; add a policy, such as learned");
  for (std::size_t federation = 0; federation < comparison.federations.size(); ++federation) {
    for (const Policy& policy : policies) {
      if (policy.is_as_ran() && federation > 0) continue;
      comparison.policies.push_back(policy);
      comparison.federation_of.push_back(federation);
    }
  }
}

void plan_fidelity(const Suite& suite, const Models& models, Comparison& comparison) {
  const bool has_history = std::ranges::any_of(comparison.policies, &Policy::is_as_ran);
  if (!has_history && !suite.present.empty())
    throw InputError("--present says what to hold against as-ran; add as-ran to the policies");
  if (!has_history || (comparison.policies.size() == 1 && suite.present.empty())) return;
  const Policy present = parse_policy(
      suite.present.empty() ? likely_scheduler(comparison.cases.front().workload) : suite.present, models);
  for (const Case& input : comparison.cases) present.check(input.federation);
  comparison.fidelity = {present};
}

void measure_fidelity(const Comparison& comparison, const TrialOptions& options, std::size_t threads,
                      Fidelity& fidelity) {
  const std::size_t compared = comparison.position_of(fidelity.policy.name);
  fidelity.metrics.resize(comparison.cases.size());
  TrialOptions own;
  own.keep_history = false;
  // The sink gets no runs, since the caller counts its progress by them.
  own.observer = [&](const ReplayLog& /*log*/) {
    if (options.observer) options.observer({});
  };
  for_each_in_parallel(
      comparison.cases.size(), threads, [&](std::size_t i, const std::atomic<bool>& /*failed*/) {
        fidelity.metrics[i] =
            compared < comparison.policies.size()
                ? comparison.trial(i, compared, 0).metrics
                : run_trial(comparison.cases[i], fidelity.policy, comparison.seeds.front(), own).metrics;
      });
}

}  // namespace

std::string Comparison::label(std::size_t policy) const {
  return policies[policy].name + (federations.size() > 1 ? " on " + case_at(0, policy).federation_name : "");
}

bool Comparison::has_prices() const {
  return std::ranges::any_of(inputs(), [](const Case& input) { return input.federation.has_prices(); });
}

std::vector<std::size_t> Comparison::cases_in(const std::vector<std::string>& names) const {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (is_named(cases[i], names)) positions.push_back(i);
  }
  return positions;
}

std::size_t Comparison::position_of(const std::string& policy) const {
  return static_cast<std::size_t>(std::ranges::find(policies, policy, &Policy::name) - policies.begin());
}

bool Comparison::synthetic() const {
  return std::ranges::any_of(cases, [](const Case& input) { return input.workload.synthetic(); });
}

std::int64_t Comparison::instances() const {
  std::int64_t total = 0;
  for (const Case& input : cases) total += input.workload.instances();
  return total * std::ssize(policies) * std::ssize(seeds);
}

Comparison plan_comparison(const Suite& suite, std::uint64_t first_seed) {
  Comparison comparison;
  comparison.suite_text = suite.text;
  comparison.study = suite.study;
  const Models models = load_models(suite.models);
  for (const std::string& name : suite.policies) {
    if (std::ranges::count(suite.policies, name) > 1) {
      throw InputError(fmt::format("the policy {} is listed twice; remove one", quote(name)));
    }
    comparison.policies.emplace_back(parse_compared_policy(name, models)).service = suite.service;
  }
  comparison.baseline = find_baseline(suite, comparison.policies);
  if (suite.federations.empty()) {
    for (const CaseSpec& spec : suite.cases) comparison.cases.push_back(load_case(spec));
  } else {
    comparison.federations = load_cases(suite.cases.front(), suite.federations);
    comparison.cases = {comparison.federations.front()};
  }
  for (const Case& input : comparison.inputs()) check_policies(comparison, input);
  plan_fidelity(suite, models, comparison);
  if (!suite.federations.empty()) cross_with_federations(comparison);
  resolve_packing(comparison);
  comparison.title = suite.name.empty() ? comparison.cases.front().name : suite.name;
  if (const std::filesystem::path& file = suite.cases.front().workload;
      suite.name.empty() && std::filesystem::is_regular_file(file))
    comparison.folder = std::filesystem::absolute(file).lexically_normal().parent_path().filename().string();
  for (std::int64_t i = 0; i < suite.seeds; ++i) comparison.seeds.push_back(first_seed++);
  return comparison;
}

void run_comparison(Comparison& comparison, const TrialOptions& options, std::size_t threads) {
  const std::size_t seeds = comparison.seeds.size();
  comparison.transport = options.transport;
  comparison.trials.resize(comparison.cases.size() * comparison.policies.size() * seeds);
  for_each_in_parallel(
      comparison.trials.size(), threads, [&](std::size_t i, const std::atomic<bool>& failed) {
        TrialOptions own = options;
        own.keep_history = options.keep_history && i % seeds == 0;
        own.balance |= needs(comparison.study, FigureSpec::Needs::kBalance);
        own.node_balance |= needs(comparison.study, FigureSpec::Needs::kNodeBalance);
        own.observer = [&](const ReplayLog& log) {
          if (failed) throw Interrupted();
          if (options.observer) options.observer(log);
        };
        const auto trained = comparison.trained.find(i);
        const Policy& policy =
            trained != comparison.trained.end() ? trained->second : comparison.policy_of(i);
        comparison.trials[i] = run_trial(comparison.case_of(i), policy, comparison.seeds[i % seeds], own);
      });
  if (comparison.fidelity) measure_fidelity(comparison, options, threads, *comparison.fidelity);
}

}  // namespace fedsched
