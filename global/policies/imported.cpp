// The route `imported` lets a network that was trained outside fedsched send the first held job, or delay it.
#include "global/policies/imported.hpp"

#include "global/policies/delaying_router.hpp"

namespace fedsched {
namespace {

class ImportedRouter final : public DelayingRouter {
 public:
  explicit ImportedRouter(std::shared_ptr<Decider> decider) : decider_(std::move(decider)) {}

  [[nodiscard]] Binding binding() const override { return Binding::kBlind; }
  [[nodiscard]] bool fell_back() const override { return decider_->fell_back(); }

 private:
  Verdict judge(const RoutedJob& job, RoutingContext& context) override {
    const std::span<const ClusterView> clusters = context.clusters();
    describe_clusters(job, context, choice_.state);
    allow_eligible(job, context, choice_.allowed);
    const ClusterId least_loaded =
        *std::ranges::min_element(*job.eligible, {}, [&](ClusterId id) { return clusters[id].load(); });
    const std::size_t action = decider_->decide(choice_, least_loaded);
    return action < clusters.size() ? Verdict{static_cast<ClusterId>(action)} : Verdict{};
  }

  std::shared_ptr<Decider> decider_;
  Choice choice_;
};

}  // namespace

std::unique_ptr<Router> make_imported_router(std::shared_ptr<Decider> decider) {
  return std::make_unique<ImportedRouter>(std::move(decider));
}

Registered<Router> imported_route() {
  return {kImported, "A network of your own sends the first held job to a cluster or delays it",
          [](const PartContext& context) {
            return make_imported_router(make_network_decider(*context.model, route_layout(context.clusters)));
          },
          true};
}

}  // namespace fedsched
