#include "tests/support/random_case.hpp"

#include "common/base/random.hpp"
#include "common/inference/scorer.hpp"
#include "common/scheduling/orders/learned.hpp"
#include "experiments/replay/replay.hpp"
#include "global/controllers/q_learning.hpp"
#include "global/policies/hierrl.hpp"
#include "global/policies/learned_features.hpp"
#include "global/policies/rlsk.hpp"
#include "local/policies/drs.hpp"
#include "local/policies/learned.hpp"
#include "local/policies/ppo.hpp"
#include "policy/imported_model.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

double one_of(Random& random, std::initializer_list<double> values) {
  return std::data(values)[random.below(values.size())];
}

TraceJob random_job(Random& random, const std::string& name, std::size_t most_instances) {
  TraceJob entry;
  entry.job.name = name;
  entry.job.submit = from_seconds(10 * static_cast<double>(random.below(6)));
  const std::size_t tasks = 1 + random.below(4);
  for (TaskIndex i = 0; i < tasks; ++i) {
    Task& added = entry.job.tasks.emplace_back();
    added.name = "t" + std::to_string(i);
    added.demand = amount(one_of(random, {0, 0.5, 0.5, 1, 1, 2, 3, 7}), one_of(random, {0, 0.5, 1, 2, 5}),
                          random.below(5) == 0 ? one_of(random, {0.25, 0.4, 0.7, 1, 2}) : 0);
    added.instances = static_cast<std::int32_t>(1 + random.below(random.below(2) == 0 ? 2 : most_instances));
    added.estimate = from_seconds(one_of(random, {0, 3, 10, 20, 45}));
    added.not_before = entry.job.submit + (i > 0 && random.below(8) == 0 ? 15 * kSecond : 0);
    for (TaskIndex parent = 0; parent < i; ++parent) {
      if (random.below(3) == 0) added.after.push_back(parent);
    }
    entry.durations.push_back(from_seconds(one_of(random, {0, 1, 5, 10, 10, 20, 37.5})));
  }
  return entry;
}

}  // namespace

Case random_case(std::uint64_t seed, std::size_t jobs) {
  Random random(seed);
  const bool large = seed % 4 == 0;
  Case input;
  input.estimates = Estimates::kGiven;
  for (std::size_t clusters = 1 + random.below(3); clusters > 0; --clusters) {
    Cluster& added = input.federation.clusters.emplace_back(Cluster{"c" + std::to_string(clusters), {}});
    for (std::size_t groups = 1 + random.below(3); groups > 0; --groups) {
      added.groups.push_back(
          {"g" + std::to_string(groups), static_cast<std::int32_t>(1 + random.below(large ? 130 : 3)),
           amount(one_of(random, {2, 4, 8}), one_of(random, {4, 8, 16}), one_of(random, {0, 0, 1, 4}))});
    }
  }
  for (std::size_t i = 0; i < jobs; ++i) {
    input.workload.jobs.push_back(random_job(random, "j" + std::to_string(i), large ? 200 : 12));
  }
  sort_jobs(input.workload);
  return input;
}

namespace {

bool sometimes(Random& random, std::size_t one_in) { return random.below(one_in) == 0; }

std::string any(Random& random, std::initializer_list<const char*> words) {
  return std::data(words)[random.below(words.size())];
}

void add_cluster_rules(Case& input, Random& random) {
  Federation& federation = input.federation;
  federation.rules.max_wait = from_seconds(one_of(random, {0, 5, 30, 1e5}));
  federation.rules.queues = {
      {"a", 2},
      {"b",
       1,
       {amount(one_of(random, {3, 8})).cpu, kUnlimited, sometimes(random, 2) ? kDevice : kUnlimited}}};
  if (sometimes(random, 3)) federation.rules.queues.clear();
  for (ClusterId id = 0; id < federation.clusters.size(); ++id) {
    for (NodeGroup& group : federation.clusters[id].groups) {
      if (!sometimes(random, 4)) group.labels["zone"] = any(random, {"x", "y"});
    }
    while (sometimes(random, 2)) {
      const Time start = from_seconds(5 * static_cast<double>(random.below(20)));
      const auto node = static_cast<NodeId>(random.below(federation.clusters[id].node_count()));
      input.outages.push_back({id, sometimes(random, 3) ? std::nullopt : std::optional(node), start,
                               start + from_seconds(one_of(random, {1, 10, 60}))});
    }
  }
}

void add_job_rules(Case& input, Random& random) {
  const bool has_classes = !sometimes(random, 4);
  for (auto& [job, durations, real_runs] : input.workload.jobs) {
    if (has_classes) job.priority = static_cast<std::int32_t>(one_of(random, {-1, 0, 0, 0, 5}));
    if (has_classes) job.queue = any(random, {"a", "b", "b", kDefaultQueue});
    if (sometimes(random, 6)) job.allowed_clusters = {any(random, {"c1", "c2"}), any(random, {"c1", "c3"})};
    if (has_classes && sometimes(random, 5)) job.preferred_clusters = {any(random, {"c1", "c2"})};
    if (sometimes(random, 8)) job.max_wait = sometimes(random, 2) ? kNever : kSecond;
    for (Task& each : job.tasks) {
      each.gang = sometimes(random, 3);
      if (sometimes(random, 6))
        each.selector = parse_selector(any(random, {"zone=x", "zone=x|y", "zone!=y"}));
    }
  }
}

void add_taints_and_limits(Case& input, Random& random) {
  for (Cluster& each : input.federation.clusters) {
    for (NodeGroup& group : each.groups) {
      if (sometimes(random, 4)) add_taint(group.labels, "spot");
      if (sometimes(random, 2)) group.max_instances = static_cast<std::int32_t>(1 + random.below(4));
    }
  }
  for (TraceJob& entry : input.workload.jobs) {
    for (Task& each : entry.job.tasks) {
      if (sometimes(random, 2)) each.selector.push_back(parse_selector("tolerate:spot").front());
    }
  }
}

}  // namespace

Case ruled_case(std::uint64_t seed, std::size_t jobs) {
  Case input = random_case((4 * seed) + 1, jobs);
  Random random(derive_seed(seed, "rules"));
  add_cluster_rules(input, random);
  add_job_rules(input, random);
  if (sometimes(random, 3)) add_taints_and_limits(input, random);
  return input;
}

std::vector<std::string> policies_with(const std::string& route) {
  std::vector<std::string> names;
  const auto turn = static_cast<std::size_t>(
      std::ranges::find(route_registry(), route, &Registered<Router>::name) - route_registry().begin());
  for (std::size_t order = 0; order < order_registry().size(); ++order) {
    for (std::size_t place = (turn + order) % 2; place < place_registry().size(); place += 2)
      names.push_back(route + "/" + order_registry()[order].name + "/" + place_registry()[place].name);
  }
  return names;
}

std::vector<std::string> all_routes() {
  std::vector<std::string> names;
  for (const auto& route : route_registry()) names.push_back(route.name);
  return names;
}

void even_out_nodes(Federation& federation) {
  std::size_t most = 0;
  for (const Cluster& each : federation.clusters) most = std::max(most, each.node_count());
  for (Cluster& each : federation.clusters)
    each.groups.back().count += static_cast<std::int32_t>(most - each.node_count());
}

Policy policy_with_random_models(const std::string& name, const Federation& federation, std::uint64_t seed) {
  const std::size_t clusters = federation.clusters.size();
  const std::size_t nodes = federation.clusters.front().node_count();
  const auto shared = [](Model model) { return std::make_shared<const Model>(std::move(model)); };
  Models models = {
      {"rlsk", shared(random_model("rlsk", kRlskNetwork, rlsk_state_size(clusters),
                                   rlsk_action_count(clusters), seed))},
      {"ppo", shared(random_model("ppo", kPpoNetwork, std::tuple_size_v<PpoFeatures>, 1, seed))}};
  models["drs"] = shared(random_model("drs", kDrsNetwork, drs_state_size(nodes), nodes, seed));
  if (seed % 3 == 2) {  // otherwise as published
    Model revised = random_model("rlsk", kRlskNetwork, kRouteColumns.size(), 1, seed);
    revised.feature_sets[kRlskNetwork] = kRlskFeatureSet.id;
    models["rlsk"] = shared(revised);
  }
  Model imported{kImported, {}, {}, "imported"};
  for (const char* part : {"route", "order", "place", "control"}) {
    const ChoiceLayout layout = layout_of_part(part, clusters);
    imported.networks.merge(
        random_model(kImported, part, layout.columns.size(), layout.rows == 1 ? layout.actions : 1, seed)
            .networks);
  }
  models[kImported] = shared(imported);
  Random random(seed);
  Layer table{control_state_count(), kControlNames.size(),
              std::vector<float>(control_state_count() * kControlNames.size()),
              std::vector<float>(kControlNames.size())};
  for (float& value : table.weights) value = static_cast<float>(random.uniform());
  models[kQLearning] = shared({kQLearning, {{kQTable, {{table}}}}, {}, "table"});
  if (seed % 3 != 0) {  // otherwise the shipped one
    Model learned = random_model(kLearned, "route", kRouteFeatures.first_width, 1, seed);
    learned.networks.merge(random_model(kLearned, "order", kOrderFeatures.first_width, 1, seed).networks);
    learned.networks.merge(random_model(kLearned, "place", kPlaceFeatures, 1, seed).networks);
    models[kLearned] = shared(learned);
    Model hierrl = random_model(kHierrl, "high", kHighFeatures, 1, seed);
    hierrl.networks.merge(random_model(kHierrl, "low", kLowFeatures, 1, seed).networks);
    models[kHierrl] = shared(hierrl);
  }
  return parse_policy(name, models);
}

ReplayLog replay_log(const Case& input, const Policy& policy, std::uint64_t seed,
                     const std::vector<Time>& explain_at) {
  ReplayLog log = replay_log_allowing_fallback(input, policy, seed, explain_at);
  EXPECT_FALSE(log.fell_back) << policy.name << " fell back to a heuristic";
  return log;
}

ReplayLog replay_log_allowing_fallback(const Case& input, const Policy& policy, std::uint64_t seed,
                                       const std::vector<Time>& explain_at) {
  ReplayInput replay = make_replay_input(input, seed);
  replay.needs.explain_at = explain_at;
  return whole_log(replay, parts_of(policy, seed));
}

ReplayLog whole_log(const ReplayInput& input, const PolicyParts& parts) {
  ReplayLog whole;
  replay_in_process(input, parts, [&](const ReplayLog& log) {
    std::ranges::copy(log.runs, std::back_inserter(whole.runs));
    whole.counts = log.counts;
    whole.fell_back |= log.fell_back;
    std::ranges::copy(log.extra.waits, std::back_inserter(whole.extra.waits));
    std::ranges::copy(log.extra.lost, std::back_inserter(whole.extra.lost));
    std::ranges::copy(log.extra.preemptions, std::back_inserter(whole.extra.preemptions));
    std::ranges::copy(log.extra.power, std::back_inserter(whole.extra.power));
    std::ranges::copy(log.extra.forecasts, std::back_inserter(whole.extra.forecasts));
    std::ranges::copy(log.refusals, std::back_inserter(whole.refusals));
  });
  return whole;
}

Case case_of(const std::string& csv, Federation federation) {
  Scratch scratch;
  return {"case", load_workload(scratch.write("w.csv", csv)), std::move(federation), false,
          Estimates::kExact};
}

}  // namespace fedsched
