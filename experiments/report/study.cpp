#include "experiments/report/study.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fedsched {
namespace {

std::string describe(const Interval& value, int decimals) {
  const std::string mean = fmt::format("{:.{}f}", value.mean, decimals);
  return value.known ? fmt::format("{} [{:.{}f}, {:.{}f}]", mean, value.low, decimals, value.high, decimals)
                     : mean;
}

Table claims_table(const Comparison& comparison) {
  Table table = {
      {"figure", "of", "in", "published", "target", "ours [95% CI]", "holds", "strongest heuristic"}};
  for (const ClaimResult& result : check_claims(comparison)) {
    const Claim& claim = result.claim;
    const int decimals = claim.against.empty() ? find_figure(claim.figure).decimals : 3;
    std::vector<std::string> limits;
    if (claim.at_least) limits.push_back(fmt::format(">= {}", *claim.at_least));
    if (claim.at_most) limits.push_back(fmt::format("<= {}", *claim.at_most));
    const auto straddles = [&](const std::optional<double>& limit) {
      return limit && result.ours && !result.ours->excludes(*limit);
    };
    const std::string outcome =
        fmt::format("{}{}", result.holds.value_or(false) ? "yes" : "no",
                    straddles(claim.at_least) || straddles(claim.at_most) ? ", not clearly" : "");
    std::string cases = claim.in.empty() ? "all" : join(claim.in, ", ");
    if (!claim.against_in.empty()) cases += " : " + join(claim.against_in, ", ");
    table.push_back(
        {claim.figure, claim.policy + (claim.against.empty() ? "" : " : " + claim.against), printable(cases),
         printable(claim.published), join(limits, ", "),
         result.ours ? describe(*result.ours, decimals) : "undefined", result.holds ? outcome : "",
         result.strongest.empty()
             ? ""
             : fmt::format("{:.{}f} {}", result.strongest_ratio.mean, decimals, result.strongest)});
  }
  return table;
}

Table figures_table(const Comparison& comparison, const std::vector<std::size_t>& cases) {
  Table table = {{"policy"}};
  for (const Policy& policy : comparison.policies) table.push_back({policy.name});
  for (const std::string& name : comparison.study.figures) {
    const FigureSpec& figure = find_figure(name);
    table[0].emplace_back(figure.label);
    for (std::size_t policy = 0; policy < comparison.policies.size(); ++policy)
      table[policy + 1].push_back(
          describe(figure_over_seeds(comparison, figure, policy, cases), figure.decimals));
  }
  return table;
}

struct Group {
  std::string title;
  std::vector<std::size_t> cases;
};

/// By family, in the suite's order.
std::vector<Group> groups_of(const Comparison& comparison) {
  std::vector<Group> groups;
  for (std::size_t i = 0; i < comparison.cases.size(); ++i) {
    const std::string title =
        comparison.cases[i].family.empty() ? "Cases without a family" : comparison.cases[i].family;
    const auto found = std::ranges::find(groups, title, &Group::title);
    (found != groups.end() ? *found : groups.emplace_back(Group{title, {}})).cases.push_back(i);
  }
  if (groups.size() == 1) groups.front().title = "All cases";
  return groups;
}

Plot plot_along_axis(const Comparison& comparison, const std::string& title, const FigureSpec& figure,
                     const std::map<double, std::vector<std::size_t>>& cases_by_x) {
  Plot plot{title, comparison.study.axis, figure.label, {}};
  for (std::size_t policy = 0; policy < comparison.policies.size(); ++policy) {
    PlotLine& line = plot.lines.emplace_back(PlotLine{comparison.policies[policy].name, policy, {}});
    for (const auto& [x, cases] : cases_by_x)
      line.points.emplace_back(x, figure_over_seeds(comparison, figure, policy, cases));
  }
  return plot;
}

/// The placers differ only once the cluster is nearly full.
Plot plot_packing(const Comparison& comparison, std::size_t input) {
  const Case& source = comparison.cases[input];
  Plot plot{source.name, "GPU demand that has arrived (% of capacity)", "GPU allocated (%)", {}};
  for (std::size_t policy = 0; policy < comparison.policies.size(); ++policy) {
    std::vector<std::vector<double>> by_step;
    for (std::size_t seed = 0; seed < comparison.seeds.size(); ++seed) {
      const std::vector<double> curve =
          comparison.trial(input, policy, seed).metrics.packing.value_or(Packing()).curve;
      by_step.resize(curve.size());
      for (std::size_t step = 0; step < curve.size(); ++step) by_step[step].push_back(100 * curve[step]);
    }
    PlotLine& line = plot.lines.emplace_back(PlotLine{comparison.policies[policy].name, policy, {}});
    for (std::size_t step = source.pack > 1 ? 40 : 0; step < by_step.size(); ++step)
      line.points.emplace_back(std::round(100 * Packing::kStep * static_cast<double>(step)),
                               mean_interval(by_step[step]));
  }
  return plot;
}

Plot plot_curve(const Comparison& comparison, const LearningCurve& curve) {
  Plot plot{curve.title, "training episodes", "reward on the validation episodes", {}};
  for (std::size_t policy = 0; policy < comparison.policies.size(); ++policy) {
    PlotLine line{comparison.policies[policy].name, policy, {}};
    for (std::size_t i = 0; line.label == curve.policy && i < curve.episodes.size(); ++i) {
      std::vector<double> rewards(curve.rewards.size());
      std::ranges::transform(curve.rewards, rewards.begin(),
                             [&](const std::vector<double>& model) { return model[i]; });
      line.points.emplace_back(static_cast<double>(curve.episodes[i]), mean_interval(rewards));
    }
    if (const auto rival = curve.rivals.find(line.label); rival != curve.rivals.end())
      line.points = {{0, {rival->second}}, {static_cast<double>(curve.episodes.back()), {rival->second}}};
    if (!line.points.empty()) plot.lines.push_back(std::move(line));
  }
  return plot;
}

}  // namespace

std::vector<TitledTable> study_tables(const Comparison& comparison) {
  std::vector<TitledTable> tables;
  const std::size_t seeds = comparison.seeds.size();
  const std::string method = seeds > 1 ? fmt::format(", with 95% intervals over {} seeds", seeds) : "";
  if (!comparison.study.claims.empty())
    tables.push_back({"Claims and our results" + method, claims_table(comparison)});
  if (comparison.study.figures.empty()) return tables;
  for (const auto& [title, cases] : groups_of(comparison))
    tables.push_back({printable(title) + method, figures_table(comparison, cases)});
  return tables;
}

std::vector<Plot> study_plots(const Comparison& comparison) {
  std::vector<Plot> plots;
  for (const auto& [title, cases] : groups_of(comparison)) {
    std::map<double, std::vector<std::size_t>> cases_by_x;
    for (const std::size_t input : cases) {
      if (const std::optional<double> x = comparison.cases[input].x) cases_by_x[*x].push_back(input);
    }
    if (cases_by_x.size() < 2) continue;
    for (const std::string& figure : comparison.study.figures)
      plots.push_back(plot_along_axis(comparison, title, find_figure(figure), cases_by_x));
  }
  if (comparison.packs()) {
    for (std::size_t i = 0; i < comparison.cases.size(); ++i) plots.push_back(plot_packing(comparison, i));
  }
  for (const LearningCurve& curve : comparison.curves) plots.push_back(plot_curve(comparison, curve));
  return plots;
}

}  // namespace fedsched
