// best-nodes PLACER FILE, where the file has `nodes` and bound `pods` as an API server gives them.
//
// For each pod it prints the nodes that the placer picks under any of many seeds, and then puts the pod where
// it really went.
#include <iostream>
#include <set>

#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/kubernetes/objects.hpp"
#include "policy/policy.hpp"

namespace fedsched {
namespace {

void print_best_nodes(const std::string& placer, const std::string& file) {
  constexpr std::uint64_t kSeeds = 300;
  const Document root = Document::parse_json(read_file(file), file);
  const Policy policy = parse_policy("least-load/fifo/" + placer, {});
  Cluster cluster;
  for (const Document& node : root.at("nodes").items())
    cluster.groups.push_back(kubernetes::read_node(node).group);
  const std::vector<std::string> names = cluster.node_names();
  const Monitor monitor(cluster);
  NodePool nodes(cluster);
  for (const Document& object : root.at("pods").items()) {
    const kubernetes::Pod pod = kubernetes::read_pod(object);
    const Task task{pod.name, pod.request, 1, kSecond, 0, {}};
    std::set<std::string> best;
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      NodePool trial = nodes;
      PlacementContext context(trial, monitor);
      require(context.begin(0, task, 1, trial.all()), "a pod that was bound fits");
      policy.make_placer(seed, 0, names.size())->place(context);
      best.insert(names[context.slots().front().node]);
    }
    std::cout << join({best.begin(), best.end()}, " ") << '\n';
    const auto real = static_cast<NodeId>(std::ranges::find(names, pod.node) - names.begin());
    nodes.reserve({real, 1, nodes.tightest_devices(real, pod.request.gpu)}, pod.request);
  }
}

}  // namespace
}  // namespace fedsched

int main(int count, char** words) {
  try {
    fedsched::require(count == 3, "a placer and a file are named");
    fedsched::print_best_nodes(words[1], words[2]);
    return 0;
  } catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
  }
}
