#include "cli/offline/comparison_runner.hpp"

#include <fmt/format.h>

#include "cli/interrupt.hpp"
#include "cli/offline/output_folder.hpp"
#include "cli/offline/progress.hpp"
#include "cli/options.hpp"
#include "common/base/process.hpp"
#include "experiments/report/csv.hpp"
#include "experiments/report/json.hpp"
#include "experiments/report/result_tables.hpp"

namespace fedsched {
namespace {

/// ZeroMQ aborts the process when it runs out of files, so this finds how many replays the limit allows.
std::size_t replays_within_file_limit(const Comparison& comparison, std::size_t wanted) {
  constexpr std::size_t kReserve = 16;
  std::size_t clusters = 0;
  for (const Case& input : comparison.inputs())
    clusters = std::max(clusters, input.federation.clusters.size());
  const std::size_t limit = raise_open_file_limit();
  const std::size_t possible =
      (limit - std::min(limit, kReserve + comparison.cases.size())) / (clusters + kReserve);
  if (possible == 0)
    throw std::runtime_error("too few open files are allowed for so many clusters; raise `ulimit -n`");
  return std::min(wanted, possible);
}

void check_transport(const Comparison& comparison, Transport transport) {
  if (transport != Transport::kZmq) return;
  if (std::ranges::any_of(comparison.study.trainings, &TrainingSpec::online))
    throw InputError(
        "a suite that trains online keeps its service in its own process; leave out --transport");
  if (comparison.packs()) throw InputError("a packing test has one agent; leave out --transport");
}

void check_each_case_ran(const Comparison& comparison) {
  comparison.for_each_trial([](const Case& input, const Policy& /*policy*/, const Trial& trial) {
    const Metrics& metrics = trial.metrics;
    if (metrics.jobs > 0 || metrics.packing) return;
    throw InputError(
        fmt::format("{}: no job fits the federation, so there is nothing to compare; in job {}, {}",
                    printable(title_of(input)), quote(metrics.unschedulable.front().job),
                    metrics.unschedulable.front().reason));
  });
}

}  // namespace

Comparison plan_for_user(const Suite& suite, std::uint64_t first_seed, const std::string& command) {
  Comparison comparison = plan_comparison(suite, first_seed);
  comparison.command = command;
  catch_interrupts();
  warn_of_unused_models(suite.policies, suite.models);
  if (!suite.service.endpoint.empty() && std::ranges::none_of(comparison.policies, &Policy::asks_service))
    throw InputError("--policy-service is only for a policy whose place is ppo");
  return comparison;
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
  Comparison comparison = plan_for_user(request.suite, request.first_seed, command);
  OutputFolder folder(request.out, comparison, request.suite);
  PendingFile& csv = folder.add("results.csv");
  PendingFile& json = folder.add("results.json");
  TrialOptions options;
  options.transport = request.transport;
  const std::size_t threads =
      request.threads > 0 ? static_cast<std::size_t>(request.threads) : available_cores();
  check_transport(comparison, request.transport);
  if (!comparison.study.trainings.empty()) folder.add_models(trainer(comparison, threads));
  run_for_user(comparison, options, threads);
  check_each_case_ran(comparison);
  csv.write(results_csv(comparison));
  json.write(results_json(comparison));
  folder.commit(comparison);
}

}  // namespace fedsched
