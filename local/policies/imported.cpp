// The placer `imported` lets a network that was trained outside fedsched pick each instance's node. It is
// offered a bounded number of unlike nodes, from the tightest fit to the loosest.
#include "local/policies/imported.hpp"

#include <bit>

#include "local/policies/drs.hpp"

namespace fedsched {
namespace {

struct Offer {
  std::array<float, kPlaceColumns.size()> row;
  NodeId node;

  auto operator<=>(const Offer&) const = default;
};

/// The share of its device that an instance would leave free, if it shares one.
double device_left(const NodePool& nodes, NodeId node, std::int64_t gpu) {
  if (gpu % kDevice == 0) return 0;
  const auto device = static_cast<std::size_t>(std::countr_zero(nodes.tightest_devices(node, gpu)));
  return static_cast<double>(nodes.devices(node)[device] - gpu) / kDevice;
}

class ImportedPlacer final : public Placer {
 public:
  explicit ImportedPlacer(std::shared_ptr<Decider> decider) : decider_(std::move(decider)) {}

  void place(PlacementContext& context) override {
    while (context.remaining() > 0) {
      make_offers(context);
      if (offers_.empty()) return;
      choice_.state.clear();
      for (const Offer& offer : offers_) std::ranges::copy(offer.row, std::back_inserter(choice_.state));
      choice_.allowed.assign(offers_.size(), true);
      choice_.allowed.resize(kPlaceLayout.actions);
      context.take(offers_[offers_.size() > 1 ? decider_->decide(choice_, 0) : 0].node);
    }
  }

  [[nodiscard]] bool fell_back() const override { return decider_->fell_back(); }
  [[nodiscard]] bool reads_monitor() const override { return true; }

 private:
  void make_offers(const PlacementContext& context) {
    offers_.clear();
    for (const NodeId node : context.candidates()) {
      if (context.fits(node)) offers_.push_back(describe(context, node));
    }
    std::ranges::sort(offers_);
    offers_.erase(std::ranges::unique(offers_, {}, &Offer::row).begin(), offers_.end());
    const std::size_t most = kPlaceLayout.rows;
    if (offers_.size() <= most) return;
    for (std::size_t i = 0; i < most; ++i) offers_[i] = offers_[i * (offers_.size() - 1) / (most - 1)];
    offers_.resize(most);
  }

  Offer describe(const PlacementContext& context, NodeId node) {
    const NodePool& nodes = context.nodes();
    const Resources& capacity = nodes.capacity(node);
    const Amounts wanted = shares(context.demand(), capacity);
    const Amounts idle = shares(nodes.idle(node), capacity);
    const Usage usage = usage_with_instance(context, node);
    row_.clear();
    add_features(row_, {mean_over(idle - wanted, capacity), wanted[0], wanted[1], wanted[2], idle[0], idle[1],
                        idle[2], device_left(nodes, node, context.demand().gpu),
                        dominant_share(capacity, nodes.total_capacity()) * static_cast<double>(nodes.size()),
                        usage[2], usage[3], usage[4], usage[5]});
    Offer offer{{}, node};
    std::ranges::copy(row_, offer.row.begin());
    return offer;
  }

  std::shared_ptr<Decider> decider_;
  std::vector<Offer> offers_;
  std::vector<float> row_;
  Choice choice_;
};

}  // namespace

std::unique_ptr<Placer> make_imported_placer(std::shared_ptr<Decider> decider) {
  return std::make_unique<ImportedPlacer>(std::move(decider));
}

Registered<Placer> imported_place() {
  return {kImported, "A network of your own picks each instance's node",
          [](const PartContext& context) {
            return make_imported_placer(make_network_decider(*context.model, kPlaceLayout));
          },
          true};
}

}  // namespace fedsched
