#include "experiments/replay/packing.hpp"

#include "common/base/random.hpp"
#include "common/parse/quantity.hpp"
#include "local/local_agent.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kMostPods = 2'000'000;

std::vector<Task> pods_of(const Workload& workload) {
  std::vector<Task> pods;
  for (const TraceJob& entry : workload.jobs) {
    for (const Task& task : entry.job.tasks) {
      Task pod{task.name, task.demand, 1, 0, 0, {}};
      pod.selector = task.selector;
      pods.insert(pods.end(), static_cast<std::size_t>(task.instances), pod);
    }
  }
  return pods;
}

/// The test has no clock, so a placement waits for the service's answer, if any comes.
bool starts_a_pod(LocalAgent& agent, ScoreLink* service) {
  const LocalDecision& decision = agent.decide(0);
  if (!decision.request || service == nullptr) return !decision.launches.empty();
  agent.answer(decision.request->id, service->ask(decision.request->query).value_or(std::vector<float>()));
  return !agent.decide(0).launches.empty();
}

}  // namespace

double parse_pack(std::string_view text) {
  const double multiple = parse_number(text);
  if (multiple == 0 || multiple > 10)
    throw InputError(quote(text) +
                     " is not allowed; write the demand as a multiple of the capacity up to 10, such as 1.3");
  return multiple;
}

void check_packing(const Case& input) {
  const auto refuse = [&](const std::string& why) {
    throw InputError(printable(input.name) + ": a packing test " + why);
  };
  if (input.federation.clusters.size() != 1)
    refuse("needs one cluster; for a machine table, add `clusters: 1`");
  if (input.has_outages()) refuse("has no clock, so leave out the outages");
  double wanted = 0;
  for (const TraceJob& entry : input.workload.jobs) {
    for (const Task& task : entry.job.tasks) wanted += static_cast<double>(task.demand.gpu) * task.instances;
  }
  const auto capacity = static_cast<double>(input.federation.capacity().gpu);
  if (wanted == 0 || capacity == 0) refuse("needs nodes with GPUs and pods that want some");
  if (static_cast<double>(input.workload.instances()) * std::max(1.0, input.pack * capacity / wanted) >
      kMostPods)
    refuse("takes up to two million pods; select fewer jobs or nodes");
}

std::vector<Task> packing_order(const Case& input, std::uint64_t seed) {
  const std::vector<Task> list = pods_of(input.workload);
  Random random(derive_seed(seed, "packing"));
  std::vector<Task> pods = list;
  random.shuffle(pods);
  double left = input.pack * static_cast<double>(input.federation.capacity().gpu);
  for (std::size_t count = 0;; ++count) {
    if (count == pods.size()) pods.push_back(list[random.below(list.size())]);
    left -= static_cast<double>(pods[count].demand.gpu);
    if (left >= 0) continue;
    pods.resize(count);
    return pods;
  }
}

Packing run_packing(const Case& input, const Policy& policy, std::uint64_t seed, const LogSink& on_progress) {
  constexpr JobId kPodsPerPulse = 1024;
  const Cluster& cluster = input.federation.clusters.front();
  LocalAgent agent(cluster, policy.make_order(), policy.make_placer(seed, 0, cluster.node_count()));
  agent.set_summary_options({.rooms = RoomDetail::kNone});
  const std::shared_ptr<ScoreLink> service = policy.make_service_link();
  agent.placer().preview_tasks(pods_of(input.workload));
  const auto capacity = static_cast<double>(cluster.capacity().gpu);
  Packing packing;
  double arrived = 0;
  Report report;
  for (Task& pod : packing_order(input, seed)) {
    const auto id = static_cast<JobId>(packing.pods++);
    arrived += static_cast<double>(pod.demand.gpu) / capacity;
    agent.receive(0, Assign{std::make_shared<const Job>(Job{id, {}, 0, {std::move(pod)}})});
    if (!starts_a_pod(agent, service.get())) {
      agent.receive(0, Recall{id});
      ++packing.dropped;
    }
    agent.report(0, report);
    packing.allocated = static_cast<double>(report.summary.used.gpu) / capacity;
    while (static_cast<double>(packing.curve.size()) * Packing::kStep <= arrived)
      packing.curve.push_back(packing.allocated);
    if (on_progress && id % kPodsPerPulse == 0) on_progress({});
  }
  packing.curve.resize(static_cast<std::size_t>(std::lround(input.pack / Packing::kStep)) + 1,
                       packing.allocated);
  return packing;
}

}  // namespace fedsched
