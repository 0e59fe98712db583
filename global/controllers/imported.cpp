// The controller `imported` lets a network that was trained outside fedsched take the actions of
// `q-learning`.
#include "global/controllers/imported.hpp"

#include "global/controllers/q_learning.hpp"

namespace fedsched {

std::unique_ptr<Controller> make_imported_controller(std::shared_ptr<Decider> decider) {
  // The paper's settings mask only the actions that have nothing to act on.
  return make_q_controller(Settings::kPaper, [decider = std::move(decider)](const Observation& seen) {
    const auto nodes = static_cast<double>(seen.nodes);
    Choice choice{{}, seen.allowed};
    add_features(choice.state, {seen.cpu, seen.memory, seen.network, compress(seen.backlog, 1),
                                seen.imbalance, static_cast<double>(seen.awake_nodes) / nodes,
                                static_cast<double>(seen.missing_nodes) / nodes});
    return decider->decide(choice, static_cast<std::size_t>(Control::kNothing));
  });
}

Registered<Controller> imported_controller() {
  return {kImported, "A network of your own balances, migrates, wakes or parks",
          [](const PartContext& context) {
            return make_imported_controller(make_network_decider(*context.model, kControlLayout));
          },
          true};
}

}  // namespace fedsched
