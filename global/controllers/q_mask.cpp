// The controller `q-mask` has the mask of `q-learning` and no table, which shows how much the learning adds.
#include "common/base/random.hpp"
#include "common/inference/q_values.hpp"
#include "global/controllers/q_learning.hpp"

namespace fedsched {

Registered<Controller> q_mask_controller() {
  return {"q-mask", "Any action that the mask of q-learning allows", [](const PartContext& context) {
            return make_q_controller(Settings::kRevised,
                                     [random = Random(context.seed)](const Observation& seen) mutable {
                                       return random_allowed_action(seen.allowed, random);
                                     });
          }};
}

}  // namespace fedsched
