// The route `random` sends each job, as it arrives, to a random eligible cluster.
#include "common/base/random.hpp"

#include "global/router.hpp"

namespace fedsched {
namespace {

class RandomRouter final : public ArrivalRouter {
 public:
  explicit RandomRouter(std::uint64_t seed) : random_(seed) {}

 private:
  ClusterId pick(const RoutedJob& job, const RoutingContext& /*context*/) override {
    return (*job.eligible)[random_.below(job.eligible->size())];
  }

  Random random_;
};

}  // namespace

Registered<Router> random_route() {
  return {"random", "At arrival, any cluster that can ever hold the job", make_seeded<RandomRouter>};
}

}  // namespace fedsched
