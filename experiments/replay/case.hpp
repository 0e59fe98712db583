// A Case is a workload on a federation, loaded and ready to replay. A CaseSpec says where to get one;
// command-line flags and suite files both fill in a CaseSpec.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "traces/estimates.hpp"
#include "traces/load.hpp"
#include "traces/outages.hpp"
#include "traces/synthetic/families.hpp"
#include "traces/synthetic/generator.hpp"

namespace fedsched {

/// A CaseSpec says where a workload and its federation come from, and under what conditions they are
/// replayed.
struct CaseSpec {
  /// If empty, the workload file's name is used.
  std::string name;
  std::filesystem::path workload;
  /// Generates the workload instead of reading a file.
  std::optional<GeneratorOptions> generate;
  /// With `generate`: makes a whole case of this family from its seed, with a federation unless one is named.
  std::optional<Family> generate_family;
  /// Cases with the same family name are also aggregated together.
  std::string family;
  /// The case's position on the x axis of a suite's plots.
  std::optional<double> x;
  Selection selection;
  /// If empty, a federation is sized to the workload.
  std::filesystem::path federation;
  /// A federation given inline, instead of a file.
  std::optional<Federation> own_federation;
  MachineCut cut;
  std::optional<Estimates> estimates;
  std::optional<double> estimate_noise;
  double estimate_scale = 1;
  Time message_delay = 0;
  double instance_spread = 0;
  Time start_delay = 0;
  /// Overrides the federation's `Rules::max_wait`.
  std::optional<Time> max_wait;
  std::filesystem::path outages;
  FailureRates failures;
  /// Above 0 for a packing test: the GPU demand that arrives, as a multiple of the capacity.
  double pack = 0;

  /// Every file that loading the case reads. Some paths may be empty.
  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    return {workload, federation, outages, selection.run_times};
  }
};

/// A CaseOption is a setting that is both a command's flag (`--load-scale`) and a suite's key (`load_scale`).
struct CaseOption {
  const char* name;
  /// What the help calls its value; null for a switch, which is set with "true" or "false".
  const char* value;
  const char* help;
  /// Throws InputError.
  void (*set)(CaseSpec& spec, std::string_view text);
};

/// The options that select jobs from a workload.
std::span<const CaseOption> selection_options();
/// The options that divide a machine table into clusters.
std::span<const CaseOption> cut_options();
/// The options for what the agents know, and how soon: estimates and message delay.
std::span<const CaseOption> knowledge_options();
/// The options for how instances run, how long jobs may be overtaken, and how often nodes and clusters fail.
std::span<const CaseOption> condition_options();

/// A Case is all that a replay needs, apart from the policy and the seed.
struct Case {
  std::string name;
  Workload workload;
  Federation federation;
  /// Whether the federation was sized to the workload.
  bool sized = false;
  Estimates estimates = Estimates::kNoisy;
  /// Multiplies every estimate, to try a bias.
  double estimate_scale = 1;
  Time message_delay = 0;
  std::string family = {};
  std::optional<double> x = std::nullopt;
  /// The outages from a file. Each seed draws more from `failures`.
  std::vector<Outage> outages = {};
  FailureRates failures = {};
  /// See `CaseSpec::pack`.
  double pack = 0;
  /// The sigma of noisy estimates.
  double estimate_noise = kDefaultEstimateNoise;
  /// These two are as in ReplayNeeds.
  double instance_spread = 0;
  Time start_delay = 0;
  /// Set only where several federations are compared.
  std::string federation_name = {};

  [[nodiscard]] bool has_outages() const { return !outages.empty() || failures.any(); }
  [[nodiscard]] bool has_preemptible_jobs() const;
};

/// Throws InputError.
Case load_case(const CaseSpec& spec);
/// Loads the case on each of these federations in place of its own, and reads its workload only once.
std::vector<Case> load_cases(CaseSpec spec, std::span<const std::filesystem::path> federations);
/// The case with only `count` of its jobs, from the one at `first`.
Case slice(const Case& input, std::size_t first, std::size_t count);

/// Returns text such as "500 synthetic jobs, 2,310 tasks, 81,400 instances".
std::string describe(const Workload& workload);
/// Says how many jobs and how much work the selection has left out; empty if none.
std::string describe_left_out(const Workload& workload);
/// Returns text such as "13,717 rows skipped: 13,540 not Terminated, ..."; empty if no row was skipped.
std::string describe_skipped(const Workload& workload);

}  // namespace fedsched
