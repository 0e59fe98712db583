// These are the readers of what `kubectl get pods -o json` and `kubectl get nodes -o json` print. They throw
// InputError.
#pragma once

#include "common/model/federation.hpp"
#include "traces/text/text_reader.hpp"
#include "traces/workload.hpp"

namespace fedsched {

enum class KubectlList : std::uint8_t { kNone, kPods, kNodes };

KubectlList recognise_kubectl(std::string_view start);

/// Each pod that has run to its end becomes a task, and the pods of one Job become one job. Times count from
/// 1970.
Workload read_kubectl_pods(TextReader& text);
/// Joins the jobs of several clusters into one workload that starts at time 0. A duplicate name gets a
/// number.
Workload join_pod_histories(std::vector<Workload> histories);

/// Returns a group for each node that takes pods. `notes` is told what was left out.
std::vector<NodeGroup> read_kubectl_nodes(TextReader& text, std::vector<std::string>& notes);

}  // namespace fedsched
