#include "experiments/report/plan_report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "common/base/version.hpp"
#include "common/parse/federation_file.hpp"
#include "common/parse/quantity.hpp"
#include "experiments/compare/verdicts.hpp"
#include "experiments/report/markup.hpp"
#include "experiments/report/result_tables.hpp"

namespace fedsched {

// The build embeds these files.
std::string_view plan_page();
std::string_view plan_script();

namespace {

using PlanJson = nlohmann::ordered_json;

bool is_priced(const Plan& plan) { return plan.input.federation.has_prices(); }

std::string describe_targets(const Plan& plan) {
  std::vector<std::string> parts;
  parts.reserve(plan.targets.size());
  for (const Target& target : plan.targets)
    parts.push_back(fmt::format("a {} of at most {}", target.figure, describe_span(target.seconds)));
  return join(parts, " and ");
}

std::string describe_figures(const Plan& plan, const Appraisal& outcome) {
  std::vector<std::string> parts;
  parts.reserve(plan.targets.size());
  for (std::size_t i = 0; i < plan.targets.size(); ++i)
    parts.push_back(fmt::format("a {} of {}", plan.targets[i].figure, describe_span(outcome.figures[i])));
  return join(parts, " and ");
}

std::string describe_size(const Plan& plan, const Appraisal& outcome) {
  const std::string nodes = counted(outcome.nodes, "node");
  if (is_priced(plan)) return fmt::format("{} at a cost of {}", nodes, describe_cost(outcome.cost));
  return plan.input.federation.has_elastic_nodes()
             ? fmt::format("{}, of which {:.1f} are on at a time", nodes, outcome.cost)
             : nodes;
}

std::string describe_failure(const Plan& plan, const PolicyPlan& result) {
  const std::string start =
      fmt::format("With {}, no number of these nodes gives {}", result.policy.name, describe_targets(plan));
  if (result.tried.empty()) return start + ".";
  const Appraisal& nearest = *std::ranges::min_element(result.tried, {}, &Appraisal::figures);
  return fmt::format(
      "{}. The nearest is {}, on {}. What is left is the jobs' own length, a quota, a boot delay, or a wait "
      "for groups without a price, which keep their counts.",
      start, describe_figures(plan, nearest), counted(nearest.nodes, "node"));
}

std::string count_in(const std::optional<Federation>& federation, const Cluster& cluster,
                     const NodeGroup& group) {
  if (!federation) return "-";
  const auto home = std::ranges::find(federation->clusters, cluster.name, &Cluster::name);
  if (home == federation->clusters.end()) return "0";
  const auto found = std::ranges::find(home->groups, group.name, &NodeGroup::name);
  if (found == home->groups.end()) return "0";
  return (found->fixed_count() < found->count ? with_commas(found->fixed_count()) + " to " : "") +
         with_commas(found->count);
}

/// Such as " (3 nodes of east/gpu, not 4)".
std::string describe_other_counts(const Plan& plan, const PolicyPlan& best, const PolicyPlan& other) {
  std::vector<std::string> changes;
  for (const Cluster& cluster : plan.input.federation.clusters) {
    for (const NodeGroup& group : cluster.groups) {
      const std::string own = count_in(best.federation, cluster, group);
      const std::string theirs = count_in(other.federation, cluster, group);
      if (own != theirs)
        changes.push_back(fmt::format("{} nodes of {}/{}, not {}", own, printable(cluster.name),
                                      printable(group.name), theirs));
    }
  }
  return changes.empty() ? "" : " (" + join(changes, "; ") + ")";
}

std::string describe_worth(const Plan& plan, const PolicyPlan& best, const PolicyPlan& other) {
  const std::int64_t nodes = other.outcome.nodes - best.outcome.nodes;
  const double saved = other.outcome.cost - best.outcome.cost;
  const std::string needs =
      fmt::format("{}, which needs {}.", other.policy.name, describe_size(plan, other.outcome));
  if (saved <= 0) return fmt::format("{} is worth no nodes against {}", best.policy.name, needs);
  std::vector<std::string> gains;
  if (nodes > 0) gains.push_back(counted(nodes, "node"));
  if (is_priced(plan) || nodes <= 0)
    gains.push_back(fmt::format("{:.1f}% of the {}", 100 * saved / other.outcome.cost,
                                is_priced(plan) ? "cost" : "node-hours"));
  const std::string change = nodes <= 0 ? describe_other_counts(plan, best, other) : "";
  return fmt::format("{} is worth {}{} against {}", best.policy.name, join(gains, " and "), change, needs);
}

PlanJson outcome_json(const Plan& plan, const Appraisal& outcome) {
  if (!outcome.runs_all) return {};
  PlanJson fields = {
      {"meets_targets", outcome.meets_targets}, {"nodes", outcome.nodes}, {"cost", outcome.cost}};
  for (std::size_t i = 0; i < plan.targets.size(); ++i) fields[plan.targets[i].figure] = outcome.figures[i];
  return fields;
}

}  // namespace

std::vector<std::string> plan_verdicts(const Plan& plan) {
  std::vector<std::string> verdicts;
  const PolicyPlan* const best = plan.best();
  if (best != nullptr) {
    std::string text =
        fmt::format("For {}, run {} on {}. That gives {}.", describe_targets(plan), best->policy.name,
                    describe_size(plan, best->outcome), describe_figures(plan, best->outcome));
    text += best->given.runs_all
                ? fmt::format(" The federation as given has {}, and gives {}.",
                              describe_size(plan, best->given), describe_figures(plan, best->given))
                : " The federation as given is too small for some of the jobs.";
    verdicts.push_back(std::move(text));
  }
  for (const PolicyPlan& other : plan.policies) {
    if (&other == best) continue;
    verdicts.push_back(best != nullptr && other.federation ? describe_worth(plan, *best, other)
                                                           : describe_failure(plan, other));
  }
  if (const std::vector<Unschedulable>& refused = plan.unschedulable; !refused.empty())
    verdicts.push_back(
        fmt::format("The plan leaves out {} that no number of these nodes could run. In job {}, {}.",
                    counted(std::ssize(refused), "job"), quote(refused.front().job), refused.front().reason));
  return verdicts;
}

Table plan_table(const Plan& plan) {
  Table table = {{"policy", "nodes"}};
  if (is_priced(plan)) table[0].emplace_back("cost");
  for (const Target& target : plan.targets) table[0].push_back(target.figure);
  table[0].emplace_back("replays");
  for (const PolicyPlan& each : plan.policies) {
    std::vector<std::string> row = {each.policy.name};
    if (each.federation) {
      row.push_back(with_commas(each.outcome.nodes));
      if (is_priced(plan)) row.push_back(describe_cost(each.outcome.cost));
      for (const double seconds : each.outcome.figures) row.push_back(describe_span(seconds));
    }
    row.resize(table[0].size() - 1, "-");
    row.push_back(with_commas(std::ssize(each.tried)));
    table.push_back(std::move(row));
  }
  return table;
}

Table counts_table(const Plan& plan) {
  Table table = {{"node group", "as given"}};
  for (const PolicyPlan& each : plan.policies) table[0].push_back(each.policy.name);
  const std::optional<Federation> given = plan.input.federation;
  for (const Cluster& cluster : plan.input.federation.clusters) {
    for (const NodeGroup& group : cluster.groups) {
      table.push_back({printable(cluster.name + "/" + group.name), count_in(given, cluster, group)});
      for (const PolicyPlan& each : plan.policies)
        table.back().push_back(count_in(each.federation, cluster, group));
    }
  }
  return table;
}

std::string describe_plan_method(const Plan& plan) {
  return fmt::format(
      "{} Each federation is replayed once, with seed {}. The search ends where no small change helps, so a "
      "cheaper "
      "federation may exist, and a plan has no margin for a busier period.",
      is_priced(plan) ? fmt::format("Costs are for the workload's {}.", describe_span(plan.period))
                      : "No group has a price, so nodes are counted.",
      plan.seed);
}

std::string plan_json(const Plan& plan) {
  PlanJson targets;
  for (const Target& target : plan.targets) targets[target.figure] = target.seconds;
  PlanJson policies = PlanJson::array();
  for (const PolicyPlan& each : plan.policies) {
    PlanJson tried = PlanJson::array();
    for (const Appraisal& outcome : each.tried) tried.push_back(outcome_json(plan, outcome));
    PlanJson federation;
    if (const std::optional<Federation>& found = each.federation) federation = format_federation(*found);
    policies.push_back({{"policy", each.policy.name},
                        {"cheapest", outcome_json(plan, each.outcome)},
                        {"federation", federation},
                        {"as_given", outcome_json(plan, each.given)},
                        {"tried", tried}});
  }
  const PolicyPlan* const best = plan.best();
  const PlanJson file = {{"version", kVersion},
                         {"command", plan.command},
                         {"targets", targets},
                         {"has_prices", is_priced(plan)},
                         {"period", plan.period},
                         {"unschedulable", plan.unschedulable.size()},
                         {"policy", best != nullptr ? PlanJson(best->policy.name) : PlanJson()},
                         {"answers", plan_verdicts(plan)},
                         {"policies", policies}};
  return file.dump(2, ' ', false, PlanJson::error_handler_t::replace) + "\n";
}

std::string plan_html(const Plan& plan) {
  const PolicyPlan* const best = plan.best();
  std::string paragraphs;
  for (const std::string& verdict : plan_verdicts(plan)) paragraphs += element("p", verdict);
  const std::string headline =
      best != nullptr ? fmt::format("{} with {}", counted(best->outcome.nodes, "node"), best->policy.name)
                      : "None meets the target";
  std::string federations;
  for (const PolicyPlan& each : plan.policies) {
    if (each.federation)
      federations += folded("The federation for " + each.policy.name,
                            element("pre", format_federation(*each.federation)));
  }
  return fmt::format(fmt::runtime(plan_page()), fmt::arg("title", escape(plan.input.name)),
                     fmt::arg("style", report_style()), fmt::arg("headline", escape(headline)),
                     fmt::arg("verdicts", paragraphs),
                     fmt::arg("tables", table_html(plan_table(plan)) + table_html(counts_table(plan))),
                     fmt::arg("method", escape(describe_plan_method(plan))),
                     fmt::arg("reproduction", element("pre", plan.command) +
                                                  definitions(input_table(plan.input)) + federations),
                     fmt::arg("scripts", scripts_html(plan_json(plan), plan_script())));
}

}  // namespace fedsched
