#pragma once

#include <string>

#include "common/model/federation.hpp"

namespace fedsched {

class Document;

/// From a value inside another file. Throws InputError.
Federation read_federation(const Document& root);

/// Reads a federation in YAML or JSON. Throws InputError with `file` and the line.
Federation parse_federation(const std::string& text, const std::string& file);
/// YAML that `parse_federation` reads back to the same federation.
std::string format_federation(const Federation& federation);

/// For a Kubernetes cluster where its nodes must be listed. `purpose` is such as "to replay it".
std::string describe_missing_nodes(const Cluster& cluster, std::string_view purpose);

}  // namespace fedsched
