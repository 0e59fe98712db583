// These functions reproduce kube-scheduler 1.34's default scoring and node sampling for plain pods. Later
// releases changed the second term of the score.
#pragma once

#include <cstddef>

#include "common/model/resources.hpp"

namespace fedsched {

/// A node's score, from 0 to 200. With a = allocatable and r = requested, the new pod included, for CPU and
/// memory only:
///
///   floor(mean of floor(100 (a - r) / a))  +  trunc(100 (1 - |r/a of CPU - r/a of memory| / 2))
///
/// A resource that the node lacks is left out.
int kube_score(const Resources& allocatable, const Resources& requested);

/// How many feasible nodes the search stops at, in a cluster of `nodes`.
std::size_t kube_sample_size(std::size_t nodes);

}  // namespace fedsched
