// The placer `random` puts each instance on a random node that has room.
#include "common/base/random.hpp"

#include "local/placer.hpp"

namespace fedsched {
namespace {

class RandomPlacer final : public Placer {
 public:
  explicit RandomPlacer(std::uint64_t seed) : random_(seed) {}

  void place(PlacementContext& context) override {
    open_.assign(context.candidates().begin(), context.candidates().end());
    while (context.remaining() > 0 && !open_.empty()) {
      NodeId& node = open_[random_.below(open_.size())];
      context.take(node);
      if (context.fits(node)) continue;
      node = open_.back();
      open_.pop_back();
    }
  }

 private:
  Random random_;
  std::vector<NodeId> open_;
};

}  // namespace

Registered<Placer> random_place() { return {"random", "Any node with room", make_seeded<RandomPlacer>}; }

}  // namespace fedsched
