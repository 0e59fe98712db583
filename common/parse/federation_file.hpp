// These functions read and write the federation file, which lists the clusters, their nodes and the queues.
#pragma once

#include <string>

#include "common/model/federation.hpp"

namespace fedsched {

class Document;

/// Reads a federation that is embedded in another file, such as a suite. Throws InputError.
Federation read_federation(const Document& root);
/// The same, but there need be no `clusters`, as the global agent does not read them.
Federation read_global_settings(const Document& root);

/// Reads a federation in YAML or JSON. Throws InputError with `file` and the line.
Federation parse_federation(const std::string& text, const std::string& file);
/// YAML that `parse_federation` reads back to the same federation.
std::string format_federation(const Federation& federation);

/// Returns the error message for a Kubernetes cluster in a place that needs a list of nodes. `purpose` is a
/// phrase such as "to replay it".
std::string describe_missing_nodes(const Cluster& cluster, std::string_view purpose);

}  // namespace fedsched
