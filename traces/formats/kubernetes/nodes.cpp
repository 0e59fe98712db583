#include "traces/formats/kubernetes/nodes.hpp"

#include <fmt/format.h>

#include <map>

#include "common/base/text.hpp"
#include "common/kubernetes/objects.hpp"
#include "traces/formats/kubernetes/list.hpp"

namespace fedsched {

std::vector<NodeGroup> read_kubectl_nodes(TextReader& text, std::vector<std::string>& notes) {
  std::vector<NodeGroup> nodes;
  std::map<std::string, std::int64_t> left_out;
  for_each_item(text, [&](const Document& object) {
    if (const std::string kind = object.text_at({"kind"}); !kind.empty() && kind != "Node") return;
    auto [group, unavailable_reason] = kubernetes::read_node(object);
    if (unavailable_reason.empty() && (group.capacity.cpu == 0 || group.max_instances == 0))
      unavailable_reason = "without room for pods";
    if (!unavailable_reason.empty()) {
      ++left_out[unavailable_reason];
      return;
    }
    if (std::ssize(nodes) == kMaxNodes)
      throw object.error("there are more than " + with_commas(kMaxNodes) + " nodes; list fewer");
    group.labels.erase(kHostLabel);
    group.is_one_node = false;
    nodes.push_back(std::move(group));
  });
  for (const auto& [why, count] : left_out)
    notes.push_back(fmt::format("{}: left out as {}: {}.", text.name(), why, counted(count, "node")));
  if (nodes.empty()) throw InputError(text.name() + ": it lists no node that takes pods");
  return nodes;
}

}  // namespace fedsched
