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

/// Where a workload and its federation come from.
struct CaseSpec {
  /// The workload file's name if empty.
  std::string name;
  std::filesystem::path workload;
  /// Instead of a workload file.
  std::optional<GeneratorOptions> generate;
  /// With `generate`: makes a whole case of this family from its seed, with a federation unless one is named.
  std::optional<Family> generate_family;
  /// Cases with the same one are also summed up together.
  std::string family;
  /// Where the case stands on the axis that a suite plots its figures along.
  std::optional<double> x;
  Selection selection;
  /// If empty, a federation is sized to the workload.
  std::filesystem::path federation;
  /// Instead of a federation file.
  std::optional<Federation> own_federation;
  MachineCut cut;
  std::optional<Estimates> estimates;
  double estimate_scale = 1;
  Time message_delay = 0;
  /// Instead of the federation's.
  std::optional<Time> max_wait;
  std::filesystem::path outages;
  FailureRates failures;
  /// Above 0 for a packing test: the GPU demand that arrives, as a multiple of the capacity.
  double pack = 0;

  /// All that it reads. Some may be empty.
  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    return {workload, federation, outages, selection.run_times};
  }
};

/// A setting that is both a command's flag (`--load-scale`) and a suite's key (`load_scale`).
struct CaseOption {
  const char* name;
  /// What the help calls its value; null for a switch, which is set with "true" or "false".
  const char* value;
  const char* help;
  /// Throws InputError.
  void (*set)(CaseSpec& spec, std::string_view text);
};

/// Which jobs to take from a workload.
std::span<const CaseOption> selection_options();
/// How to cut a machine table.
std::span<const CaseOption> cut_options();
/// What the agents know, and how soon.
std::span<const CaseOption> knowledge_options();
/// How long jobs may be overtaken, and how often things fail.
std::span<const CaseOption> condition_options();

/// A workload on a federation: all that a replay needs but the policy and the seed.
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
  /// Those that are given; each seed draws more by `failures`.
  std::vector<Outage> outages = {};
  FailureRates failures = {};
  double pack = 0;

  [[nodiscard]] bool has_outages() const { return !outages.empty() || failures.any(); }
};

/// Throws InputError.
Case load_case(const CaseSpec& spec);

/// "500 synthetic jobs, 2,310 tasks, 81,400 instances".
std::string describe(const Workload& workload);
/// "13,717 rows skipped: 13,540 not Terminated, ..."; empty if there are none.
std::string describe_skipped(const Workload& workload);

}  // namespace fedsched
