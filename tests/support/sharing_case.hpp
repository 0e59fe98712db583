#pragma once

#include "experiments/replay/case.hpp"

namespace fedsched {

/// A `ruled_case` that also has preemptible work, guarantees, checkpoints, gangs of several tasks, named
/// resources and split jobs. No group has more than `most_nodes`.
Case sharing_case(std::uint64_t seed, std::size_t jobs, std::int32_t most_nodes = kAnyNumber);

}  // namespace fedsched
