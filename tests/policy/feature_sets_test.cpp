// These tests tie each feature set's id to the values of its features, and check that a model with an unknown
// id is refused.
#include "policy/feature_sets.hpp"

#include <fmt/format.h>

#include <set>

#include "common/base/files.hpp"
#include "common/scheduling/orders/imported.hpp"
#include "common/scheduling/orders/learned.hpp"
#include "experiments/replay/replay.hpp"
#include "global/controllers/imported.hpp"
#include "global/controllers/q_learning.hpp"
#include "global/policies/hierrl.hpp"
#include "global/policies/imported.hpp"
#include "global/policies/learned_features.hpp"
#include "global/policies/rlsk.hpp"
#include "local/policies/drs.hpp"
#include "local/policies/imported.hpp"
#include "local/policies/learned.hpp"
#include "local/policies/ppo.hpp"
#include "policy/live_policy.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"

namespace fedsched {
namespace {

/// Collects the distinct rows of each feature set, so that it does not matter how often a part is asked.
class SeenRows {
 public:
  /// `rows` holds rows of `width` features, end to end.
  void add(const FeatureSet& features, std::span<const float> rows, std::size_t width) {
    for (; !rows.empty(); rows = rows.subspan(width))
      rows_[features.id].emplace(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(width));
  }

  /// The id, then each feature's mean of x + x * x. A plain mean would be 0 for a feature that is centred on
  /// the mean of its candidates.
  [[nodiscard]] std::string summary(const std::string& id) const {
    const std::set<std::vector<float>>& rows = rows_.at(id);
    std::string line = id;
    for (std::size_t column = 0; column < rows.begin()->size(); ++column) {
      double sum = 0;
      for (const std::vector<float>& row : rows) sum += row[column] * (1.0 + row[column]);
      line += fmt::format(" {:.4f}", sum / static_cast<double>(rows.size()));
    }
    return line;
  }

 private:
  std::map<std::string, std::set<std::vector<float>>> rows_;
};

/// Sends each job to its first eligible cluster, so that jobs queue there.
struct RouteRecorder final : Router {
  explicit RouteRecorder(SeenRows& rows) : seen(rows) {}
  [[nodiscard]] Binding binding() const override { return Binding::kEarly; }
  void route(RoutingContext& context) override {
    if (context.turn().empty()) return;
    const RoutedJob& oldest = *context.turn().oldest();
    PairFeatures features;
    features.observe(context, 50);
    for (const auto& [set, width] : {std::pair(kRouteFeatures.first, kRouteFeatures.first_width),
                                     {kRouteFeatures.current, kRouteFeatures.width}}) {
      std::vector<float> rows;
      features.describe(oldest, width, rows);
      seen.add(set, rows, width);
    }
    context.send(oldest, oldest.eligible->front());
  }
  SeenRows& seen;
};

struct OrderRecorder final : Order {
  explicit OrderRecorder(SeenRows& rows) : seen(rows) {}
  [[nodiscard]] Reranking reranking() const override { return Reranking::kWithBacklog; }
  [[nodiscard]] double rank(const OrderFacts& facts) const override {
    if (facts.horizon == 0) return facts.arrival;
    const auto row = learned_order_features(facts);
    seen.add(kOrderFeatures.current, row, row.size());
    seen.add(kOrderFeatures.first, std::span(row).first(kOrderFeatures.first_width),
             kOrderFeatures.first_width);
    return facts.arrival;
  }
  SeenRows& seen;
};

struct PlaceRecorder final : Placer {
  explicit PlaceRecorder(SeenRows& rows) : seen(rows) {}
  void place(PlacementContext& context) override {
    for (const NodeId node : context.candidates()) {
      seen.add(kPlaceFeatureSet, learned_place_features(context, node), kPlaceFeatures);
      seen.add(kPpoFeatureSet, ppo_features(context, node), std::tuple_size_v<PpoFeatures>);
    }
    context.fill(context.candidates().front());
  }
  SeenRows& seen;
};

struct ChoiceRecorder final : Decider {
  ChoiceRecorder(SeenRows& rows, const ChoiceLayout& of) : seen(rows), layout(of) {}
  std::size_t decide(const Choice& choice, std::size_t usual) override {
    seen.add(layout.features, choice.state, layout.columns.size());
    return usual;
  }
  SeenRows& seen;
  ChoiceLayout layout;
};

/// Replays one fixed case under parts that record their features and take the first choice that is allowed.
void record_replays(SeenRows& seen) {
  Case input = random_case(1, 40);
  input.federation = {
      {cluster("a", {amount(8, 16, 4), amount(4, 8)}), cluster("b", {amount(16, 16), amount(2, 4)})}};
  for (Cluster& each : input.federation.clusters) {
    for (NodeGroup& group : each.groups) group.rates = {9'000'000, 8'000'000, 7'000'000, 6'000'000};
  }
  for (TraceJob& entry : input.workload.jobs) entry.job.tasks[0].rates = {100'000, 200'000, 300'000, 400'000};

  const auto first_allowed = [&](const FeatureSet& features, const auto& choice, std::size_t width) {
    seen.add(features, choice.state, width);
    return static_cast<std::size_t>(std::ranges::find(choice.allowed, true) - choice.allowed.begin());
  };
  const auto chooser = [&](const FeatureSet& features, std::size_t width) -> Chooser {
    return [=](const Choice& choice, std::span<const float> /*values*/) {
      return first_allowed(features, choice, width);
    };
  };
  const auto indifferent = [](std::size_t width) {
    return Network{{{width, 1, std::vector<float>(width), {0}}}};
  };

  std::vector<PolicyParts> policies(5, parts_of(parse_policy("first-fit"), 1));
  policies[0].router = [&](std::size_t /*clusters*/) { return std::make_unique<RouteRecorder>(seen); };
  policies[0].order = [&] { return std::make_unique<OrderRecorder>(seen); };
  policies[0].placer = [&](ClusterId /*cluster*/, std::size_t /*nodes*/) {
    return std::make_unique<PlaceRecorder>(seen);
  };
  policies[1].router = [&](std::size_t /*clusters*/) {
    return make_hierrl_router(indifferent(kHighFeatures), chooser(kHighFeatureSet, kHighFeatures));
  };
  policies[1].order = [&] {
    return make_hierrl_order(indifferent(kLowFeatures), chooser(kLowFeatureSet, kLowFeatures));
  };
  policies[2].router = [&](std::size_t /*clusters*/) {
    return make_rlsk_router(Settings::kPaper, [&](const auto& choice) {
      return first_allowed(kRlskPaperFeatureSet, choice, choice.state.size());
    });
  };
  policies[2].placer = [&](ClusterId /*cluster*/, std::size_t /*nodes*/) {
    return make_drs_placer([&](const PlacementContext& /*context*/, const Choice& choice) {
      return first_allowed(kDrsFeatureSet, choice, choice.state.size());
    });
  };
  policies[3].router = [&](std::size_t /*clusters*/) {
    return make_rlsk_router(Settings::kRevised, [&](const auto& choice) {
      return first_allowed(kRlskFeatureSet, choice, kRouteColumns.size());
    });
  };
  const auto recorder = [&](const ChoiceLayout& layout) {
    return std::make_shared<ChoiceRecorder>(seen, layout);
  };
  policies[4].router = [&](std::size_t clusters) {
    return make_imported_router(recorder(route_layout(clusters)));
  };
  policies[4].order = [&] { return make_imported_order(recorder(kOrderLayout)); };
  policies[4].placer = [&](ClusterId /*cluster*/, std::size_t /*nodes*/) {
    return make_imported_placer(recorder(kPlaceLayout));
  };
  policies[4].controller = [&] { return make_imported_controller(recorder(kControlLayout)); };
  for (const PolicyParts& parts : policies)
    replay_in_process(make_replay_input(input, 1), parts, [](const ReplayLog& /*log*/) {});
}

/// Sweeps each figure of an Observation across all its bins. A row is a level, then the state that each
/// figure gives at that level.
void record_control_states(SeenRows& seen) {
  for (int percent = 0; percent <= 200; ++percent) {
    std::vector<float> row = {static_cast<float>(percent)};
    for (const auto figure : {&Observation::cpu, &Observation::memory, &Observation::network,
                              &Observation::backlog, &Observation::imbalance}) {
      Observation observation;
      observation.*figure = percent / 100.0;
      row.push_back(static_cast<float>(control_state(observation)));
    }
    for (const FeatureSet& features : {kControlFeatureSet, kControlPaperFeatureSet})
      seen.add(features, row, row.size());
  }
}

TEST(FeatureSets, EachIdStandsForTheSameValuesAsEver) {
  SeenRows seen;
  record_replays(seen);
  record_control_states(seen);
  std::string summaries;
  for (const FeatureSet& features : known_feature_sets()) {
    if (summaries.find(features.id) == std::string::npos) summaries += seen.summary(features.id) + "\n";
  }
  EXPECT_EQ(summaries, read_file("tests/policy/feature_sets.txt"))
      << "A changed feature needs a new id, and a new line in this file. Edit an existing line only if the "
         "features mean the same and the fixed case now takes another course.";
}

TEST(FeatureSets, AModelThatRecordsNoneRunsAndOneWithAnUnknownIdIsRefusedThoughItsWidthMatches) {
  const Federation federation = {{cluster("c", {amount(1)})}};
  const std::vector<Hello> clusters = {{"c", amount(1), {{amount(1)}}}};
  const Scratch scratch;
  std::size_t networks = 0;
  for (const char* name : {"learned", "hierrl", "rlsk", "ppo", "drs", "least-load+q-learning"}) {
    const Policy policy = policy_with_random_models(name, federation, 1);
    const std::string method = policy.learned_parts().front();
    const Model& good = *policy.models.at(method);
    ASSERT_THAT(good.feature_sets, IsEmpty());
    EXPECT_NO_THROW(policy.check(federation));
    for (const auto& entry : good.networks) {
      ++networks;
      Model newer = good;
      newer.feature_sets[entry.first] = "from-the-future";
      const std::string text = encode_model(newer);
      const std::string path = scratch.write("newer", text);
      const std::vector<std::function<void()>> ways_in = {
          [&] { load_models({{method, path}}); }, [&] { describe_policy(name, {{method, path}}, {}); },
          [&] { with_model({name, {}, {}, 0}, method, text, clusters); },
          [&] { make_local_parts({name, {{method, text}}, {}, 0}, federation.clusters[0]); },
          [&] { parse_policy(name, {{method, std::make_shared<const Model>(newer)}}).check(federation); }};
      for (const auto& way_in : ways_in)
        EXPECT_THAT(input_error(way_in), HasSubstr("network '" + entry.first +
                                                   "' was trained on the feature set 'from-the-future'"));
    }
  }
  EXPECT_EQ(networks, 9);
}

}  // namespace
}  // namespace fedsched
