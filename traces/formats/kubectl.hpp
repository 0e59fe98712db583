// What `kubectl get pods -o json` and `kubectl get nodes -o json` print. Readers throw InputError.
#pragma once

#include "common/model/federation.hpp"
#include "traces/text/text_reader.hpp"
#include "traces/workload.hpp"

namespace fedsched {

enum class KubectlList : std::uint8_t { kNone, kPods, kNodes };

KubectlList recognise_kubectl(std::string_view start);

/// Each pod that has run to its end becomes a task, and those of one Job a job. Their times count from 1970.
Workload read_kubectl_pods(TextReader& text);
/// The jobs of several clusters as one workload, whose first comes at time 0. A name that is taken gets a
/// number.
Workload join_pod_histories(std::vector<Workload> histories);

/// One group for each node that takes pods. `notes` gets what was left out.
std::vector<NodeGroup> read_kubectl_nodes(TextReader& text, std::vector<std::string>& notes);

}  // namespace fedsched
