#include "traces/synthetic/families.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/random.hpp"
#include "traces/selection.hpp"
#include "traces/synthetic/drs_case.hpp"
#include "traces/synthetic/generator.hpp"
#include "traces/synthetic/site.hpp"

namespace fedsched {
namespace {

std::int64_t between(Random& random, std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(random.below(static_cast<std::size_t>(most - least + 1)));
}

/// Draws uniformly on a logarithmic scale.
double spread(Random& random, double least, double most) {
  return least * std::pow(most / least, random.uniform());
}

Amounts work_of(const Workload& workload) {
  Amounts work;
  for (const TraceJob& entry : workload.jobs) work += entry.work();
  return work;
}

Workload at_once(Workload workload) {
  Selection selection;
  selection.at_once = true;
  return select_jobs(std::move(workload), selection);
}

/// A job with over an eighth of the work would decide a case alone, and leave a policy nothing to learn.
void drop_oversized_jobs(Workload& workload) {
  for (std::size_t dropped = 1; dropped > 0 && workload.jobs.size() > 20;) {
    const double limit = work_of(workload)[0] / 8;
    dropped = std::erase_if(workload.jobs, [&](const TraceJob& entry) { return entry.work()[0] > limit; });
  }
  sort_jobs(workload);
}

/// Two to six clusters that differ in size, node size and memory per core.
Federation unequal_clusters(Random& random, double cores) {
  std::vector<double> weights(static_cast<std::size_t>(between(random, 2, 6)));
  double total = 0;
  for (double& weight : weights) total += weight = spread(random, 1, 3.5);
  Federation federation;
  for (const double weight : weights) {
    const double share = cores * weight / total;
    std::int64_t node = std::int64_t{16} << between(random, 0, 2);
    while (node > 16 && 2 * static_cast<double>(node) > share) node /= 2;
    const std::int64_t memory =
        std::llround(static_cast<double>(node) * spread(random, 2000, 4400)) * kMebibyte;
    const auto count =
        static_cast<std::int32_t>(std::max(1.0, std::round(share / static_cast<double>(node))));
    federation.clusters.push_back(
        {fmt::format("c{}", federation.clusters.size()), {{"node", count, {node * kCore, memory, 0}}}});
  }
  return federation;
}

/// The work takes a few times as long as the longest job, so both packing and paths matter.
SyntheticCase batch_of(Workload workload, Random& random) {
  drop_oversized_jobs(workload);
  Time longest = 0;
  for (const TraceJob& entry : workload.jobs) longest = std::max(longest, entry.least_completion());
  const double cores = work_of(workload)[0] / kCore / (spread(random, 1.3, 4) * to_seconds(longest));
  return {at_once(std::move(workload)), unequal_clusters(random, cores)};
}

SyntheticCase stream(Random& random) {
  Selection slower;
  slower.load_scale = 1 / spread(random, 2, 8);
  Workload workload =
      select_jobs(generate_workload({between(random, 250, 450), random.next(), 3000}), slower);
  drop_oversized_jobs(workload);
  const double span = to_seconds(workload.jobs.back().job.submit - workload.jobs.front().job.submit);
  const double cores = work_of(workload)[0] / kCore / span / random.uniform(0.7, 1.15);
  return {std::move(workload), unequal_clusters(random, cores)};
}

/// As in the 2018 trace, about a quarter of the tasks have no parent, most have one, and branches join.
void add_graph(Job& job, Random& random) {
  std::vector<TaskIndex> childless;
  for (TaskIndex i = 0; i < job.tasks.size(); ++i) {
    const double draw = random.uniform();
    std::size_t parents = draw < 0.22 ? 0 : 1;
    if (draw > 0.83) parents = 2 + random.below(3);
    std::vector<TaskIndex>& after = job.tasks[i].after;
    for (; parents > 0 && !childless.empty(); --parents) {
      std::swap(childless[random.below(childless.size())], childless.back());
      after.push_back(childless.back());
      childless.pop_back();
    }
    if (after.size() == 1 && random.uniform() < 0.15) childless.push_back(after.front());  // a fork
    childless.push_back(i);
  }
}

SyntheticCase dag(Random& random) {
  Workload workload =
      generate_workload({between(random, 80, 200), random.next(), 4000}, alibaba_2018_statistics());
  for (TraceJob& entry : workload.jobs) add_graph(entry.job, random);
  return batch_of(std::move(workload), random);
}

void add_single(Workload& workload, const Resources& demand, Time duration) {
  const std::string name = fmt::format("{}{}", kSyntheticPrefix, workload.jobs.size());
  workload.jobs.push_back(
      {{workload.jobs.size(), name, 0, {{"main", demand, 1, kNoEstimate, 0, {}}}}, {duration}});
}

SyntheticCase small(Random& random) {
  const std::int64_t cores = between(random, 2, 3);
  const Resources node = {
      cores * kCore, std::llround(static_cast<double>(cores) * spread(random, 2400, 3300)) * kMebibyte, 0};
  const auto tasks = static_cast<std::size_t>(spread(random, 40, 320));
  SyntheticCase result;
  for (const auto& [job, durations, real_runs] :
       generate_workload({static_cast<std::int64_t>(tasks), random.next(), kMaxInstances}).jobs) {
    for (std::size_t i = 0; i < durations.size() && result.workload.jobs.size() < tasks; ++i) {
      if (job.tasks[i].demand.fits_in(node)) add_single(result.workload, job.tasks[i].demand, durations[i]);
    }
  }
  for (std::int64_t i = between(random, 2, 6); i > 0; --i)
    result.federation.clusters.push_back({fmt::format("c{}", i), {{"node", 1, node}}});
  return result;
}

// The figures below are from the first 4,000 pods of Alibaba's 2023 GPU trace (Weng et al., USENIX ATC 2023),
// as far as they ran for up to six hours, and from its commonest nodes.

Resources pod(Random& random, double wide_share) {
  const double draw = random.uniform();
  const double size = random.uniform();
  const auto demand = [&](double gpus, double least_cores, double most_cores, double least_gib,
                          double most_gib) {
    const double memory_size = std::clamp(size + (0.15 * random.normal()), 0.0, 1.0);
    return Resources{
        std::llround(least_cores * std::pow(most_cores / least_cores, size)) * kCore,
        std::llround(least_gib * std::pow(most_gib / least_gib, memory_size) / 4) * 4 * kGibibyte,
        std::llround(gpus * 20) * kDevice / 20};
  };
  if (draw < wide_share) {
    const double gpus = random.uniform() < 0.7 ? 8 : 2 * static_cast<double>(between(random, 1, 2));
    return demand(gpus, 8 * gpus, 11 * gpus, 32 * gpus, 40 * gpus);
  }
  if (draw < 0.16) return demand(0, 7, 32, 28, 60);
  if (draw < 0.51) return demand(random.uniform(0.2, 0.85), 2.5, 12, 4, 50);
  return demand(1, 4, 20, 8, 72);
}

SyntheticCase gpu(Random& random) {
  constexpr Quantiles kSeconds = {5,    85,   148,  199,  283,   550,   939,
                                  1534, 2750, 4818, 9036, 17636, 21304, 21598};
  const auto node = [](std::int64_t cores, std::int64_t gib, std::int64_t gpus) {
    return Resources{cores * kCore, gib * kGibibyte, gpus * kDevice};
  };
  const std::array shapes = {node(96, 384, 8),  node(104, 512, 2), node(16, 120, 2),
                             node(128, 768, 8), node(32, 128, 4),  node(64, 256, 2)};
  SyntheticCase result;
  for (std::int64_t i = between(random, 2, 4); i > 0; --i) {
    // The first cluster can hold any pod.
    const std::size_t usual = result.federation.clusters.empty() ? 0 : random.below(3);
    Cluster& cluster = result.federation.clusters.emplace_back(Cluster{
        fmt::format("c{}", i),
        {{"usual", static_cast<std::int32_t>(between(random, 1, usual == 0 ? 4 : 7)), shapes[usual]}}});
    if (random.below(2) == 0) cluster.groups.push_back({"other", 1, shapes[3 + random.below(3)]});
  }
  const double wide_share = random.uniform(0, 0.025);
  const double pods =
      static_cast<double>(result.federation.capacity().gpu) / kDevice * spread(random, 16, 50);
  while (static_cast<double>(result.workload.jobs.size()) < std::min(pods, 2000.0)) {
    const Resources demand = pod(random, wide_share);
    add_single(result.workload, demand, std::llround(value_at(kSeconds, random.uniform())) * kSecond);
  }
  return result;
}

SyntheticCase gpu_stream(Random& random) {
  constexpr double kLoad = 0.8;
  SyntheticCase result = gpu(random);
  std::vector<TraceJob>& jobs = result.workload.jobs;
  const double gap = dominant_share(work_of(result.workload), result.federation.capacity()) / kLoad /
                     static_cast<double>(jobs.size());
  Time now = 0;
  for (TraceJob& entry : jobs) {
    entry.job.submit = entry.job.tasks[0].not_before = now;
    now += std::llround(-gap * std::log(1 - random.uniform())) * kSecond;
  }
  return result;
}

std::vector<std::string> all_names() {
  std::vector<std::string> names(kFamilyNames.begin(), kFamilyNames.end());
  names.insert(names.end(), kOtherFamilyNames.begin(), kOtherFamilyNames.end());
  return names;
}

}  // namespace

Family parse_family(std::string_view name) {
  const std::vector<std::string> names = all_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError(unknown_word("family", name, names));
  return static_cast<Family>(found - names.begin());
}

SyntheticCase generate_case(Family family, std::uint64_t seed) {
  Random random(derive_seed(seed, all_names().at(static_cast<std::size_t>(family))));
  SyntheticCase result;
  switch (family) {
    case Family::kSmall:
      result = small(random);
      break;
    case Family::kBatch:
      result = batch_of(generate_workload({between(random, 120, 260), random.next(), 3000}), random);
      break;
    case Family::kStream:
      result = stream(random);
      break;
    case Family::kDag:
      result = dag(random);
      break;
    case Family::kGpu:
      result = gpu(random);
      break;
    case Family::kGpuStream:
      result = gpu_stream(random);
      break;
    case Family::kSite:
      result = site_case(random);
      break;
    case Family::kDrsEven:
    case Family::kDrsRandom:
    case Family::kDrsCpu:
      result = drs_case(family, random);
      break;
  }
  result.workload.format = "generated";
  return result;
}

}  // namespace fedsched
