#include "experiments/report/html.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/base/version.hpp"
#include "common/parse/federation_file.hpp"
#include "experiments/report/json.hpp"
#include "experiments/report/result_tables.hpp"
#include "experiments/report/study.hpp"

namespace fedsched {

// The build embeds these files.
std::string_view report_page();
std::string_view report_style();
std::string_view report_script();
std::string_view chart_library();

namespace {

std::string escape(std::string_view text) {
  std::string html;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      html += fmt::format("&#{};", static_cast<int>(c));
    } else {
      html += c;
    }
  }
  return html;
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escape(text));
}

std::string folded(std::string_view title, std::string_view html) {
  return fmt::format("<details>{}{}</details>\n", element("summary", title), html);
}

std::string table_html(const Table& table) {
  std::string html = R"(<div class="scroll"><table>)";
  for (const std::vector<std::string>& row : table) {
    html += "<tr>";
    for (const std::string& cell : row) html += element(&row == &table.front() ? "th" : "td", cell);
    html += "</tr>\n";
  }
  return html + "</table></div>";
}

std::string definitions(const Table& table) {
  std::string html = "<dl>";
  for (const std::vector<std::string>& row : table) html += element("dt", row[0]) + element("dd", row[1]);
  return html + "</dl>\n";
}

std::string answers_html(const Comparison& comparison) {
  std::string html;
  if (comparison.packs() || comparison.ran_nothing()) return html;
  for (const BestPolicy& best_policy : best_policies(comparison)) {
    const std::string label =
        comparison.policies.size() > 1 ? "Lowest " + best_policy.figure : best_policy.figure;
    html += fmt::format(R"(<div class="answer">{}{}{}</div>)", element("span", label),
                        element("strong", best_policy.winner), element("p", best_policy.text));
  }
  return html;
}

std::string warnings_html(const Comparison& comparison) {
  constexpr std::size_t kListed = 50;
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
  for (std::size_t i = 0; i < comparison.cases.size(); ++i) {
    const std::vector<Unschedulable>& refused = comparison.trial(i, 0, 0).metrics.unschedulable;
    if (refused.empty()) continue;
    Table reasons;
    for (std::size_t n = 0; n < std::min(refused.size(), kListed); ++n)
      reasons.push_back({refused[n].job, refused[n].reason});
    if (refused.size() > kListed)
      reasons.push_back({"...", "The JSON file beside this report lists them all."});
    const std::string title = fmt::format("{}: {} could run nowhere, and the figures leave them out",
                                          comparison.cases[i].name, counted(std::ssize(refused), "job"));
    html += fmt::format(R"(<div class="warning">{}</div>)", folded(title, definitions(reasons)));
  }
  return html;
}

std::string tables_html(const Comparison& comparison) {
  if (comparison.packs()) return {};
  std::string html = table_html(aggregates_table(comparison, aggregates(comparison)));
  for (const Table& table : {queues_table(comparison), preemptions_table(comparison)}) {
    if (!table.empty()) html += table_html(table);
  }
  for (const auto& [family, cases] : families(comparison)) {
    html += folded(fmt::format("Family {}: {}", family, counted(std::ssize(cases), "case")),
                   table_html(aggregates_table(comparison, aggregates(comparison, cases))));
  }
  if (comparison.cases.size() == 1) return html;
  std::string each;
  for (std::size_t i = 0; i < comparison.cases.size(); ++i) {
    each += element("h3", comparison.cases[i].name) +
            table_html(aggregates_table(comparison, aggregates(comparison, {i})));
  }
  return html + folded("Each case alone, with intervals over its seeds", each);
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
    if (policy.name != policy.parts()) run.push_back({policy.name, policy.parts()});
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
  for (const Case& input : comparison.cases) {
    const std::string details =
        definitions(input_table(input)) +
        folded("The federation as YAML", element("pre", format_federation(input.federation)));
    html += comparison.cases.size() == 1 ? details : folded(input.name, details);
  }
  return html;
}

}  // namespace

std::string report_html(const Comparison& comparison) {
  const std::string_view library = chart_library();
  return fmt::format(
      fmt::runtime(report_page()), fmt::arg("title", escape(comparison.title)),
      fmt::arg("style", report_style()), fmt::arg("answers", answers_html(comparison)),
      fmt::arg("study", study_html(comparison)), fmt::arg("warnings", warnings_html(comparison)),
      fmt::arg("tables", tables_html(comparison)), fmt::arg("method", escape(describe_method(comparison))),
      fmt::arg("replays", comparison.packs() ? "hidden" : ""), fmt::arg("seed", comparison.seeds.front()),
      fmt::arg("reproduction", reproduction_html(comparison)), fmt::arg("data", chart_json(comparison)),
      fmt::arg("library", library.substr(0, library.find("//# sourceMappingURL"))),
      fmt::arg("script", report_script()));
}

}  // namespace fedsched
