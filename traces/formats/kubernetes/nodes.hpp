#pragma once

#include "common/model/federation.hpp"
#include "traces/text/text_reader.hpp"

namespace fedsched {

/// Reads what `kubectl get nodes -o json` prints, and returns a group for each node that takes pods. `notes`
/// is told what was left out. Throws InputError.
std::vector<NodeGroup> read_kubectl_nodes(TextReader& text, std::vector<std::string>& notes);

}  // namespace fedsched
