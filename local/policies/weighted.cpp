// The placer `weighted` takes the node with the highest weighted sum of resource match, utilisation and
// suitability.
#include "local/policies/weighted.hpp"

#include <cmath>

#include "local/placer.hpp"

namespace fedsched {

WeightedScore weighted_score(const Resources& demand, const Resources& idle, const Resources& capacity) {
  constexpr double kBestUtilization = 0.8;
  constexpr double kScoreWhenFull = 0.5;
  const Amounts wanted = shares(demand, capacity);
  const Amounts free = shares(idle, capacity);
  WeightedScore score;
  for (std::size_t r = 0; r < kResourceCount; ++r)
    score.match[r] = wanted[r] > 0 ? wanted[r] / free[r] : 1 - free[r];
  const double after = dominant_share(capacity - idle + demand, capacity);
  score.utilization = after <= kBestUtilization
                          ? after / kBestUtilization
                          : 1 - ((1 - kScoreWhenFull) * (after - kBestUtilization) / (1 - kBestUtilization));
  const double lengths = std::sqrt(dot(wanted, wanted) * dot(free, free));
  score.suitability = lengths > 0 ? dot(wanted, free) / lengths : 1;
  return score;
}

namespace {

class WeightedPlacer final : public Placer {
 public:
  void place(PlacementContext& context) override {
    const NodePool& nodes = context.nodes();
    ranking_.place_each(context, [&](NodeId node) {
      return weighted_score(context.demand(), nodes.idle(node), nodes.capacity(node)).total();
    });
  }

 private:
  Ranking ranking_;
};

}  // namespace

Registered<Placer> weighted_place() {
  return {"weighted", "CPU, memory and GPU match 25% each, node utilisation 15%, task suitability 10%",
          make_plain<WeightedPlacer>};
}

}  // namespace fedsched
