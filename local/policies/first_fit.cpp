#include "local/placer.hpp"

namespace fedsched {
namespace {

class FirstFitPlacer final : public Placer {
 public:
  void place(Placing& placing) override {
    for (const NodeId node : placing.candidates()) {
      placing.fill(node);
      if (placing.remaining() == 0) return;
    }
  }
};

}  // namespace

Registered<Placer> first_fit_place() {
  return {"first-fit", "The first node with room", make_plain<FirstFitPlacer>};
}

}  // namespace fedsched
