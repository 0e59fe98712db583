// The route `rlsk-mask` has the mask of `rlsk` and no network, which shows how much the learning adds.
#include "global/policies/delaying_router.hpp"
#include "global/policies/rlsk.hpp"

namespace fedsched {
namespace {

class MaskRouter final : public DelayingRouter {
 public:
  [[nodiscard]] Binding binding() const override { return Binding::kBlind; }
  [[nodiscard]] std::vector<JobRank> views() const override { return {longest_first}; }

 private:
  [[nodiscard]] const RoutedJob* preferred_job(const RoutingContext& context) const override {
    return urgent_job(context);
  }

  Verdict judge(const RoutedJob& job, RoutingContext& context) override {
    allow_eligible(job, context, allowed_);
    if (!mask_clusters(job, context, allowed_)) return {};
    return {cheapest_cluster(job, [&](ClusterId id) {
      return allowed_[id] ? std::optional(context.clusters()[id].load()) : std::nullopt;
    })};
  }

  std::vector<bool> allowed_;
};

}  // namespace

Registered<Router> rlsk_mask_route() {
  return {"rlsk-mask", "The least loaded cluster that the mask of rlsk allows", make_plain<MaskRouter>};
}

}  // namespace fedsched
