// The fixture of the seeded property tests, and short ways to make their cases.
#pragma once

#include <functional>
#include <string>

#include "common/base/random.hpp"
#include "common/base/text.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"

namespace fedsched {

/// Its parameter is a route, which it combines with every registered order and placer.
class EveryPolicy : public testing::TestWithParam<std::string> {
 protected:
  using Make = std::function<Case(Random&)>;
  using Check = std::function<void(const Case&, const Policy&, std::uint64_t)>;

  /// Checks the property on so many cases for each policy.
  static void check(const Make& make, const Check& property, std::uint64_t cases = 1);
};

/// Clusters of two nodes of four cores.
Case on_clusters(std::size_t count);
Job& add_job(Case& input, double submit, double duration, Task only);
double whole(Random& random, std::size_t least, std::size_t most);
std::int32_t up_to(Random& random, std::size_t most);

}  // namespace fedsched
