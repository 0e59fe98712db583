#pragma once

// These functions keep work on fixed nodes where it fits, and else on elastic nodes that are on. They start
// as few other nodes as they can, the cheapest first, whatever the placer would do.

#include <functional>
#include <span>
#include <vector>

#include "local/nodes/elastic_nodes.hpp"
#include "local/placement_context.hpp"

namespace fedsched {

/// Restricts a placement, of which at least `unit` instances must fit together. Instances that are left over
/// get a placement of their own.
void keep_to_cheapest_nodes(const NodePool& nodes, const ElasticNodes& elastic, std::int32_t unit,
                            PlacementContext& placement);

/// For a gang of several tasks: returns the fewest of the nodes `among`, from the cheapest on, on which it
/// `fits`, or all of them if there are none such.
std::vector<NodeId> cheapest_nodes_that(const NodePool& nodes, const ElasticNodes& elastic,
                                        std::vector<NodeId> among,
                                        const std::function<bool(std::span<const NodeId>)>& fits);

}  // namespace fedsched
