#pragma once

#include <array>
#include <map>

#include "local/nodes/node_pool.hpp"

namespace fedsched {

/// HolePrices estimates how much of a hole, a GPU device's free share, will stay unused, given the sizes that
/// tasks want and the other holes that compete for them. The prices are the duals of a smoothed cutting-stock
/// programme, which fills every hole from a demand as large as all of them.
class HolePrices {
 public:
  /// Sets how many devices of each share, in milli-GPUs, are wanted. Only the proportions matter.
  void set_sizes(const std::map<std::int64_t, double>& wanted);
  /// Takes one step towards the prices for the holes as they are now.
  void step(const NodePool& nodes);

  /// A hole's expected waste in milli-GPUs, up to a constant: a hole that nothing can fill costs its size.
  [[nodiscard]] double waste(std::int64_t free) const { return waste_[static_cast<std::size_t>(free)]; }

 private:
  struct Size {
    /// Devices for each milli-GPU that is wanted.
    double demand = 0;
    /// Lower for a size of which the fillings would use more than there is.
    double odds = 1;
  };

  std::map<std::size_t, Size> sizes_;
  std::array<double, kDevice + 1> waste_{};
};

}  // namespace fedsched
