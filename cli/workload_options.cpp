#include "cli/workload_options.hpp"

namespace fedsched {
namespace {

void add_flags(std::span<const CaseOption> options, CaseSpec& target, std::vector<Option>& flags) {
  for (const CaseOption& option : options) {
    flags.push_back({std::string("--") + option.name, option.value != nullptr ? option.value : "",
                     option.help,
                     [&target, set = option.set](const std::string& text) { set(target, text); }});
  }
}

}  // namespace

Option transport_option(Transport& target) {
  return {"--transport", "KIND", "inproc (default), or zmq: each agent is a process, with the same results",
          [&target](const std::string& text) { target = parse_transport(text); }};
}

std::vector<Option> case_flags(CaseSpec& target, Occurs workload) {
  std::vector<Option> flags = {
      path_option(
          "--workload", "FILE",
          "A workload CSV, sacct's or kubectl's output, a state folder, an Alibaba table or an SWF log",
          target.workload, workload),
      path_option("--federation", "FILE",
                  "YAML, JSON or an Alibaba machine table (default: sized to the workload)",
                  target.federation)};
  add_flags(cut_options(), target, flags);
  add_flags(selection_options(), target, flags);
  add_flags(knowledge_options(), target, flags);
  add_flags(condition_options(), target, flags);
  flags.push_back(path_option("--outages", "FILE",
                              "A CSV of cluster,node,start,end: when a node or a cluster is down",
                              target.outages));
  return flags;
}

std::vector<Option> workload_flags(CaseSpec& target) {
  std::vector<Option> flags = {case_flags(target, Occurs::kRequired).front()};
  add_flags(selection_options(), target, flags);
  add_flags(knowledge_options().first(1), target, flags);
  return flags;
}

std::vector<Option> trace_flags(CaseSpec& target) {
  std::vector<Option> flags = {path_option("file", "FILE",
                                           "A workload or a machine table, plain or compressed",
                                           target.workload, Occurs::kRequired)};
  add_flags(selection_options(), target, flags);
  add_flags(cut_options(), target, flags);
  return flags;
}

}  // namespace fedsched
