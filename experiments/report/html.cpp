#include "experiments/report/html.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/base/version.hpp"
#include "common/parse/federation_file.hpp"
#include "experiments/compare/fidelity.hpp"
#include "experiments/compare/queue_changes.hpp"
#include "experiments/compare/verdicts.hpp"
#include "experiments/report/json.hpp"
#include "experiments/report/markup.hpp"
#include "experiments/report/result_tables.hpp"
#include "experiments/report/run_tables.hpp"
#include "experiments/report/study.hpp"

namespace fedsched {

// The build embeds these files.
std::string_view report_page();
std::string_view report_script();

namespace {

std::string card_html(std::string_view kind, std::string_view label, std::string_view headline,
                      std::string_view text) {
  return fmt::format(R"(<div class="{}">{}{}{}</div>)", kind, element("span", label),
                     element("strong", headline), element("p", text));
}

std::string answers_html(const Comparison& comparison) {
  std::string html;
  if (comparison.packs() || comparison.ran_nothing()) return html;
  const bool compares = comparison.policies.size() > 1;
  if (compares) {
    const auto [policy, text] = recommend(comparison);
    html += card_html("answer recommended", "Recommended", comparison.label(policy), text);
  }
  if (const std::optional<FidelityVerdict> fidelity = judge_fidelity(comparison))
    html += fmt::format(R"(<p class="{} wide">{}</p>)", fidelity->is_far ? "warning" : "check",
                        escape(fidelity->text));
  for (const BestPolicy& best : best_policies(comparison))
    html += card_html("answer", compares ? "Lowest " + best.figure : best.figure,
                      compares ? best.winner : best.value, best.text);
  return html;
}

std::string unschedulable_html(const std::string& name, const std::vector<Unschedulable>& refused) {
  constexpr std::size_t kListed = 50;
  Table reasons;
  for (std::size_t n = 0; n < std::min(refused.size(), kListed); ++n)
    reasons.push_back({refused[n].job, refused[n].reason});
  if (refused.size() > kListed)
    reasons.push_back({"...", "The JSON file beside this report lists them all."});
  const std::string title = fmt::format("{}: {} could run nowhere, and the figures leave them out", name,
                                        counted(std::ssize(refused), "job"));
  return fmt::format(R"(<div class="warning">{}</div>)", folded(title, definitions(reasons)));
}

std::string queues_html(const Comparison& comparison) {
  constexpr std::size_t kMostUnfolded = 24;
  const Table table = queues_table(comparison);
  if (table.empty()) return {};
  std::string html = element("h2", "Queues");
  for (const std::string& sentence : describe_losers(comparison)) html += element("p", sentence);
  return html + (table.size() > kMostUnfolded ? folded("Each queue's figures", table_html(table))
                                              : table_html(table));
}

/// The script shows these tables for the runs that the reader picks, if there is a choice.
std::string only_run_html(const Comparison& comparison) {
  if (comparison.cases.size() > 1 || comparison.policies.size() > 1 || comparison.ran_nothing()) return {};
  const Case& input = comparison.cases.front();
  const Trial& trial = comparison.trials.front();
  return element("h2", "The jobs that decided the makespan") + R"(<div class="prose">)" +
         table_html(last_jobs_table(input, trial)) + "</div>" + element("h2", "Clusters") +
         table_html(clusters_table(input, trial));
}

std::string warnings_html(const Comparison& comparison) {
  std::string html;
  for (const std::string& warning : fallback_warnings(comparison))
    html += fmt::format(R"(<p class="warning">{}</p>)", escape(warning));
  if (comparison.synthetic()) {
    html +=
        R"(<p class="warning">Synthetic data: generated jobs, which imitate a real trace's statistics.</p>)";
  }
  Table left_out;
  for (const Case& input : comparison.cases) {
    if (input.workload.left_out.all.jobs > 0)
      left_out.push_back({input.name, describe_left_out(input.workload)});
  }
  if (comparison.cases.size() == 1 && !left_out.empty()) {
    html += fmt::format(R"(<p class="warning">The selection leaves out {}.</p>)", escape(left_out[0][1]));
  } else if (!left_out.empty()) {
    const std::string title =
        "The selections of " + counted(std::ssize(left_out), "case") + " leave work out";
    html += fmt::format(R"(<div class="warning">{}</div>)", folded(title, definitions(left_out)));
  }
  for (const auto& [name, refused] : unschedulable_jobs(comparison))
    html += unschedulable_html(name, *refused);
  return html;
}

std::string tables_html(const Comparison& comparison) {
  if (comparison.packs()) return {};
  std::string html = table_html(aggregates_table(comparison));
  for (const auto& [family, cases] : families(comparison)) {
    html += folded(fmt::format("Family {}: {}", family, counted(std::ssize(cases), "case")),
                   table_html(aggregates_table(comparison, cases)));
  }
  if (comparison.cases.size() == 1) return html;
  std::string each;
  for (std::size_t i = 0; i < comparison.cases.size(); ++i) {
    each += element("h3", comparison.cases[i].name) + table_html(aggregates_table(comparison, {i}));
  }
  return html + folded("Each case alone, with intervals over its seeds", each);
}

std::string details_html(const Comparison& comparison) {
  if (comparison.packs()) return {};
  const Table preemptions = preemptions_table(comparison);
  return queues_html(comparison) + (preemptions.empty() ? "" : table_html(preemptions)) +
         only_run_html(comparison);
}

std::string study_html(const Comparison& comparison) {
  std::string html;
  for (const auto& [title, table] : study_tables(comparison)) {
    const bool leads = html.empty() || comparison.packs();
    html += leads ? element("h2", title) + table_html(table) : folded(title, table_html(table));
  }
  return html;
}

std::string reproduction_html(const Comparison& comparison) {
  Table run = {{"Program", fmt::format("fedsched {}", kVersion)},
               {"Seeds", fmt::format("{}", fmt::join(comparison.seeds, ", "))},
               {"Transport", comparison.transport == Transport::kZmq
                                 ? "ZeroMQ, with the global agent and each local agent as a process"
                                 : "In process"}};
  Models models;
  for (const Policy& policy : comparison.policies) {
    const std::vector<std::string> row = {policy.name, policy.parts()};
    if (row[0] != row[1] && std::ranges::count(run, row) == 0) run.push_back(row);
    if (std::ranges::count(comparison.study.trainings, policy.name, &TrainingSpec::policy) > 0) continue;
    for (const auto& [part, model] : policy.models) models[model->source] = model;
  }
  for (const auto& [source, model] : models) {
    std::string text = source;
    for (const auto& [key, value] : model->about) text += fmt::format("; {}: {}", key, value);
    run.push_back({"Model of " + model->method, text});
  }
  std::string html = element("pre", comparison.command) + definitions(run);
  if (!comparison.suite_text.empty()) html += folded("The suite file", element("pre", comparison.suite_text));
  for (const Case& input : comparison.inputs()) {
    const std::string details =
        definitions(input_table(input)) +
        folded("The federation as YAML", element("pre", format_federation(input.federation)));
    html += comparison.inputs().size() == 1 ? details : folded(title_of(input), details);
  }
  return html;
}

}  // namespace

std::string report_html(const Comparison& comparison) {
  return fmt::format(
      fmt::runtime(report_page()),
      fmt::arg("title",
               escape(comparison.folder + (comparison.folder.empty() ? "" : "/") + comparison.title)),
      fmt::arg("style", report_style()), fmt::arg("answers", answers_html(comparison)),
      fmt::arg("study", study_html(comparison)), fmt::arg("warnings", warnings_html(comparison)),
      fmt::arg("tables", tables_html(comparison)), fmt::arg("method", escape(describe_method(comparison))),
      fmt::arg("replays", comparison.packs() ? "hidden" : ""), fmt::arg("seed", comparison.seeds.front()),
      fmt::arg("reproduction", reproduction_html(comparison)), fmt::arg("details", details_html(comparison)),
      fmt::arg("scripts", scripts_html(chart_json(comparison), report_script())));
}

}  // namespace fedsched
