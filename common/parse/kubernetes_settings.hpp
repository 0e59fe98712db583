// These functions read and write the parts of a federation file that name Kubernetes API servers. The readers
// throw InputError.
#pragma once

#include <optional>
#include <string>

#include "common/model/federation.hpp"
#include "common/parse/document.hpp"

namespace fedsched {

/// Reads an entry of `clusters`, without its `nodes`. Returns nothing for a cluster that is not on
/// Kubernetes.
std::optional<KubernetesCluster> read_kubernetes(const Document& entry);
/// The lines that `read_kubernetes` reads back.
std::string format_kubernetes(const KubernetesCluster& cluster);

HubSettings read_hub(const Document& entry, const Rules& rules);
std::string format_hub(const HubSettings& hub);

}  // namespace fedsched
