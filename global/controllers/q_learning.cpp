#include "global/controllers/q_learning.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/inference/q_values.hpp"

namespace fedsched {
namespace {

/// A scaling step, as a share of all nodes. It is one node at least, and upwards at least what the backlog
/// needs.
constexpr double kStepShare = 0.05;

struct Dimension {
  const char* name;
  double Observation::* value;
  /// Each bin holds the values up to its edge, and the last bin all above.
  std::vector<double> edges;
};

const std::vector<Dimension>& dimensions() {
  static const std::vector<Dimension> all = {{"CPU", &Observation::cpu, {0.2, 0.35, 0.5, 0.65, 0.8}},
                                             {"memory", &Observation::memory, {0.8}},
                                             {"network", &Observation::network, {0.5}},
                                             {"backlog", &Observation::backlog, {0, 0.25}},
                                             {"imbalance", &Observation::imbalance, {1}}};
  return all;
}

std::string describe_bin(const Dimension& dimension, std::size_t bin) {
  const std::vector<double>& edges = dimension.edges;
  if (bin == edges.size()) return fmt::format("over {:g}%", 100 * edges.back());
  if (edges[bin] == 0) return "none";
  return fmt::format("{:g}-{:g}%", bin == 0 ? 0 : 100 * edges[bin - 1], 100 * edges[bin]);
}

Settings settings_of(const Model& model) {
  return model.feature_set_id(kQTable) == kControlPaperFeatureSet.id ? Settings::kPaper : Settings::kRevised;
}

const std::vector<float>& table_of(const Model& model) {
  const FeatureSet& features =
      settings_of(model) == Settings::kPaper ? kControlPaperFeatureSet : kControlFeatureSet;
  const Network& network = model.network(features, control_state_count(), kControlNames.size());
  if (network.layers.size() != 1)
    throw InputError(model.source + ": the model's table has layers; train it again");
  return network.layers.front().weights;
}

std::span<const float> row_of(const std::vector<float>& table, std::size_t state) {
  return std::span(table).subspan(state * kControlNames.size(), kControlNames.size());
}

/// The state shows neither parked nor booting nodes, so a table cannot tell when these actions do harm.
Observation masked(Observation seen) {
  constexpr double kRoomToSpare = 0.8;
  const auto forbid = [&](Control control) { seen.allowed[static_cast<std::size_t>(control)] = false; };
  if (seen.backlog > 0) forbid(Control::kScaleDown);
  if (seen.backlog == 0 && std::max(seen.cpu, seen.memory) <= kRoomToSpare) forbid(Control::kScaleUp);
  return seen;
}

class QController final : public Controller {
 public:
  QController(Settings settings, std::function<std::size_t(const Observation&)> choose)
      : settings_(settings), choose_(std::move(choose)) {}

  ControlAction act(const Observation& seen) override {
    const auto control = static_cast<Control>(choose_(settings_ == Settings::kPaper ? seen : masked(seen)));
    double nodes = std::max(1.0, kStepShare * static_cast<double>(seen.nodes));
    if (control == Control::kScaleUp) nodes = std::max(nodes, static_cast<double>(seen.missing_nodes));
    return {control, std::llround(nodes)};
  }

 private:
  Settings settings_;
  std::function<std::size_t(const Observation&)> choose_;
};

std::unique_ptr<Controller> make_trained(const PartContext& context) {
  return make_q_controller(settings_of(*context.model),
                           [table = table_of(*context.model)](const Observation& seen) {
                             return best_allowed_action(row_of(table, control_state(seen)), seen.allowed);
                           });
}

}  // namespace

std::size_t control_state_count() {
  std::size_t count = 1;
  for (const Dimension& dimension : dimensions()) count *= dimension.edges.size() + 1;
  return count;
}

std::size_t control_state(const Observation& seen) {
  std::size_t state = 0;
  for (const auto& [name, value, edges] : dimensions()) {
    state = (state * (edges.size() + 1)) +
            static_cast<std::size_t>(std::ranges::lower_bound(edges, seen.*value) - edges.begin());
  }
  return state;
}

std::unique_ptr<Controller> make_q_controller(Settings settings,
                                              std::function<std::size_t(const Observation&)> choose) {
  return std::make_unique<QController>(settings, std::move(choose));
}

std::vector<std::vector<std::string>> describe_q_table(const Model& model) {
  const std::vector<float>& table = table_of(model);
  std::vector<std::vector<std::string>> rows(1);
  for (const Dimension& dimension : dimensions()) rows[0].emplace_back(dimension.name);
  rows[0].emplace_back("best action");
  rows[0].insert(rows[0].end(), kControlNames.begin(), kControlNames.end());
  for (std::size_t state = 0; state < control_state_count(); ++state) {
    const std::span<const float> values = row_of(table, state);
    const auto best = std::ranges::max_element(values);
    if (*best == kUntried) continue;
    std::vector<std::string>& row = rows.emplace_back();
    std::size_t span = control_state_count();
    for (const Dimension& dimension : dimensions()) {
      span /= dimension.edges.size() + 1;
      row.push_back(describe_bin(dimension, state / span % (dimension.edges.size() + 1)));
    }
    row.emplace_back(kControlNames.at(static_cast<std::size_t>(best - values.begin())));
    for (const float value : values) row.push_back(value == kUntried ? "-" : fmt::format("{:.3f}", value));
  }
  return rows;
}

Registered<Controller> q_learning_controller() {
  return {kQLearning,
          "A learned table that balances, migrates, wakes or parks, for less waiting and less energy",
          make_trained, true};
}

}  // namespace fedsched
