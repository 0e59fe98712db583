#include "tests/support/every_policy.hpp"

namespace fedsched {

void EveryPolicy::check(const Make& make, const Check& property, std::uint64_t cases) {
  for (const std::string& name : policies_with(GetParam())) {
    for (std::uint64_t round = 0; round < cases && !HasFailure(); ++round) {
      const std::uint64_t seed = (stable_hash(name) % 100'000) + round;
      SCOPED_TRACE(name + " with seed " + std::to_string(seed));
      Random random(seed);
      Case input = make(random);
      sort_jobs(input.workload);
      if (name.ends_with("drs")) even_out_nodes(input.federation);
      property(input, policy_with_random_models(name, input.federation, seed), seed);
    }
  }
}

Case on_clusters(std::size_t count) {
  Case input;
  input.estimates = Estimates::kGiven;
  for (std::size_t i = 0; i < count; ++i)
    input.federation.clusters.push_back(cluster("c" + std::to_string(i), {amount(4, 8), amount(4, 8)}));
  return input;
}

Job& add_job(Case& input, double submit, double duration, Task only) {
  only.not_before = from_seconds(submit);
  input.workload.jobs.push_back(
      {{0, "j" + std::to_string(input.workload.jobs.size()), only.not_before, {only}},
       {from_seconds(duration)}});
  return input.workload.jobs.back().job;
}

double whole(Random& random, std::size_t least, std::size_t most) {
  return static_cast<double>(least + random.below(most - least + 1));
}

std::int32_t up_to(Random& random, std::size_t most) {
  return static_cast<std::int32_t>(1 + random.below(most));
}

}  // namespace fedsched
