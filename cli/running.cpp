#include "cli/running.hpp"

#include <fmt/format.h>

#include "cli/interrupt.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "common/federation_file.hpp"
#include "common/process.hpp"
#include "experiments/report/html.hpp"
#include "experiments/report/json.hpp"
#include "experiments/report/study.hpp"
#include "experiments/report/table.hpp"

namespace fedsched {
namespace {

constexpr const char* kReport = "report.html";

/// A sized federation's file begins with a checksum of the rest, so that one with a user's edits is never
/// lost.
std::string marked_as_sized(const std::string& yaml) {
  return fmt::format("# Sized to the workload by fedsched ({:016x}).\n{}", stable_hash(yaml), yaml);
}

bool is_as_sized(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return false;
  const std::string text = read_file(path);
  return text == marked_as_sized(text.substr(text.find('\n') + 1));
}

/// ZeroMQ aborts the process when it runs out of files, so this finds how many replays the limit allows.
std::size_t replays_within_file_limit(const Comparison& comparison, std::size_t wanted) {
  constexpr std::size_t kReserve = 16;
  std::size_t clusters = 0;
  for (const Case& input : comparison.cases) clusters = std::max(clusters, input.federation.clusters.size());
  const std::size_t limit = raise_open_file_limit();
  const std::size_t possible =
      (limit - std::min(limit, kReserve + comparison.cases.size())) / (clusters + kReserve);
  if (possible == 0)
    throw std::runtime_error("too few open files are allowed for so many clusters; raise `ulimit -n`");
  return std::min(wanted, possible);
}

void warn_of_unschedulable(const Case& input, const Metrics& metrics) {
  constexpr std::size_t kListed = 10;
  const std::vector<Unschedulable>& refused = metrics.unschedulable;
  if (refused.empty()) return;
  fmt::print(stderr, "fedsched: {}: {} unschedulable, and left out of the figures:\n", printable(input.name),
             counted(std::ssize(refused), "job") + (refused.size() == 1 ? " is" : " are"));
  for (std::size_t i = 0; i < std::min(refused.size(), kListed); ++i) {
    fmt::print(stderr, "  job {}: {}\n", quote(refused[i].job), refused[i].reason);
  }
  if (refused.size() > kListed)
    fmt::print(stderr, "  and {} more, which the JSON file lists\n", refused.size() - kListed);
}

void print_standings(const Comparison& comparison) {
  for (const auto& [family, cases] : families(comparison)) {
    if (!comparison.study.figures.empty()) break;  // the study has a table for each
    fmt::print("Family {}\n{}\n", printable(family),
               align(standings_table(comparison, standings(comparison, cases))));
  }
  fmt::print("{}{}{}\n\n", comparison.cases.size() > 1 ? "All cases\n" : "",
             align(standings_table(comparison, standings(comparison))), describe_method(comparison));
  if (const Table queues = queues_table(comparison); !queues.empty()) fmt::print("{}\n", align(queues));
  if (comparison.policies.size() == 1 && comparison.study.figures.empty()) return;
  for (const Answer& answer : answers(comparison)) fmt::print("{}\n\n", answer.text);
}

void print_results(const Comparison& comparison) {
  for (const std::string& warning : fallback_warnings(comparison))
    fmt::print(stderr, "fedsched: {}\n", warning);
  Table inputs;
  for (std::size_t i = 0; i < comparison.cases.size(); ++i) {
    warn_of_unschedulable(comparison.cases[i], comparison.trial(i, 0, 0).metrics);
    for (std::vector<std::string>& row : input_table(comparison.cases[i])) {
      if (row[0] == "Federation" || std::ranges::count(inputs, row) == 0) inputs.push_back(std::move(row));
    }
  }
  fmt::print("{}\n", align(inputs, 2));
  if (!comparison.packs()) print_standings(comparison);
  std::vector<TitledTable> tables = study_tables(comparison);
  std::ranges::rotate(
      tables,
      tables.begin() + (comparison.study.claims.empty() ? 0 : 1));  // the claims come last, where the eye is
  for (const auto& [title, table] : tables)
    fmt::print("{}\n{}\n", title, align(table, table[0][0] == "policy" ? 1 : table[0].size()));
}

}  // namespace

OutputFolder::OutputFolder(std::filesystem::path path, const Comparison& comparison, const Suite& suite)
    : path_(std::move(path)) {
  catch_interrupts();
  warn_of_unused_models(suite.policies, suite.models);
  if (!suite.service.endpoint.empty() && std::ranges::none_of(comparison.policies, &Policy::asks_service))
    throw InputError("--policy-service is only for a policy whose place is ppo");
  for (const CaseSpec& spec : suite.cases)
    inputs_.insert(inputs_.end(), {spec.workload, spec.federation, spec.outages});
  add(kReport);
  for (std::size_t i = 0; i < comparison.cases.size(); ++i) {
    const std::string name =
        comparison.cases.size() == 1 ? "federation.yaml" : fmt::format("federation-{}.yaml", i + 1);
    const bool replaceable = is_as_sized(path_ / name);
    if (!comparison.cases[i].sized) {
      const auto is_it = [&](const std::filesystem::path& input) { return same_file(input, path_ / name); };
      if (replaceable && std::ranges::none_of(inputs_, is_it)) retire(name);
    } else if (replaceable || !std::filesystem::exists(path_ / name)) {
      add(name).write(marked_as_sized(format_federation(comparison.cases[i].federation)));
    } else {
      throw InputError(
          (path_ / name).string() +
          ": a sized federation would replace this one; pass it as --federation, or choose another --out");
    }
  }
}

std::filesystem::path OutputFolder::place_of(const std::string& name) const {
  for (const std::filesystem::path& input : inputs_) refuse_overwriting(input, path_ / name);
  return path_ / name;
}

PendingFile& OutputFolder::add(const std::string& name) {
  names_.push_back(name);
  return files_.emplace_back(place_of(name));
}

void OutputFolder::retire(const std::string& name) { retired_.push_back(place_of(name)); }

void OutputFolder::deliver(const Comparison& comparison) {
  files_.front().write(report_html(comparison));
  stop_if_interrupted();
  for (const auto& [name, text] : models_) write_file(place_of("models/" + name), text);
  if (!models_.empty()) names_.emplace_back("models/");
  for (PendingFile& file : files_) file.commit();
  for (const std::filesystem::path& stale : retired_) std::filesystem::remove(stale);
  print_results(comparison);
  fmt::print("Report: {}\nBeside it: {}\n", (path_ / kReport).string(),
             fmt::join(std::span(names_).subspan(1), ", "));
}

void warn_of_unused_models(const std::vector<std::string>& policies,
                           const std::map<std::string, std::filesystem::path>& models) {
  for (const auto& model : models) {
    if (std::ranges::any_of(policies,
                            [&](const std::string& policy) { return uses_model(policy, model.first); }))
      continue;
    fmt::print(stderr, "fedsched: --model {} has no effect: no part of {} goes by that name\n", model.first,
               join(policies, ", "));
  }
}

void run_for_user(Comparison& comparison, TrialOptions options, std::size_t threads) {
  Progress progress("replaying", comparison.instances(), "instance");
  options.program = own_executable();
  if (options.program.filename() == "fedsched-learn") options.program.replace_filename("fedsched");
  if (options.transport == Transport::kZmq) threads = replays_within_file_limit(comparison, threads);
  options.observer = [&progress, inner = options.observer](const ReplayLog& log) {
    stop_if_interrupted();
    if (inner) inner(log);
    std::int64_t started = 0;
    for (const Run& run : log.runs) started += run.count;
    progress.advance(started);
  };
  run_comparison(comparison, options, threads);
}

void compare_for_user(const CompareRequest& request, const std::string& command,
                      const SuiteTrainer& trainer) {
  Comparison comparison = plan_comparison(request.suite, request.first_seed);
  comparison.command = command;

  OutputFolder folder(request.out, comparison, request.suite);
  PendingFile& csv = folder.add("results.csv");
  PendingFile& json = folder.add("results.json");
  TrialOptions options;
  options.transport = request.transport;
  const std::size_t threads =
      request.threads > 0 ? static_cast<std::size_t>(request.threads) : available_cores();
  if (options.transport == Transport::kZmq &&
      std::ranges::any_of(comparison.study.trainings, &TrainingSpec::online))
    throw InputError(
        "a suite that trains online keeps its service in its own process; leave out --transport");
  if (options.transport == Transport::kZmq && comparison.packs())
    throw InputError("a packing test has one agent; leave out --transport");
  if (!comparison.study.trainings.empty()) folder.add_models(trainer(comparison, threads));
  run_for_user(comparison, options, threads);
  for (std::size_t i = 0; i < comparison.cases.size(); ++i) {
    const Metrics& metrics = comparison.trial(i, 0, 0).metrics;
    if (metrics.jobs > 0 || metrics.packing) continue;
    throw InputError(
        fmt::format("{}: no job fits the federation, so there is nothing to compare; in job {}, {}",
                    printable(comparison.cases[i].name), quote(metrics.unschedulable.front().job),
                    metrics.unschedulable.front().reason));
  }
  csv.write(results_csv(comparison));
  json.write(results_json(comparison));
  folder.deliver(comparison);
}

}  // namespace fedsched
