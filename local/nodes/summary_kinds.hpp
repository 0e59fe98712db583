#pragma once

#include <vector>

#include "common/model/messages.hpp"

namespace fedsched {

/// SummaryKinds lists the kinds of nodes that the global agent hears of. A label such as a host name makes
/// each node a kind of its own, so where there are many kinds, those that differ only in such labels are
/// joined.
struct SummaryKinds {
  explicit SummaryKinds(const std::vector<NodeKind>& exact);

  std::vector<NodeKind> kinds;
  /// For each exact kind, the position in `kinds` of the kind that includes it.
  std::vector<std::size_t> of;
};

}  // namespace fedsched
