#include "traces/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "common/federation_file.hpp"
#include "common/text.hpp"
#include "traces/alibaba_gpu.hpp"
#include "traces/alibaba_machines.hpp"
#include "traces/header.hpp"
#include "traces/native.hpp"
#include "traces/swf.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

TextReader open_tasks(const fs::path& path) { return {path, {"batch_task.csv"}}; }

bool has_job_column(const std::vector<Cells>& sample) { return has_columns(sample, {"job", "duration"}); }

bool looks_like_federation(std::string_view text) {
  const std::vector<Cells> sample = sample_rows(text);
  if (has_job_column(sample) || recognise_swf(text)) return false;
  return recognise_alibaba_machines(sample) || recognise_gpu_nodes(sample) ||
         text.find("clusters:") != std::string_view::npos ||
         text.find("\"clusters\"") != std::string_view::npos;
}

Workload read_any(const fs::path& path, const Selection& selection) {
  TextReader text = open_tasks(path);
  if (looks_like_federation(text.peek())) {
    throw InputError(text.name() + ": this describes machines, not jobs; pass it as --federation");
  }
  const std::vector<Cells> sample = sample_rows(text.peek());
  if (has_job_column(sample)) return read_native(text);
  if (recognise_swf(text.peek())) return read_swf(text);
  if (recognise_gpu_pods(sample)) return read_gpu_pods(text, selection.untimed);
  const std::optional<AlibabaYear> year = recognise_alibaba_tasks(sample);
  if (!year) return read_native(text);
  std::function<TextReader()> reopen;
  if (fs::is_regular_file(path)) reopen = [&] { return open_tasks(path); };
  return read_alibaba_tasks(text, *year, selection.window, reopen);
}

Cluster cluster_of(std::string name, std::span<const NodeGroup> machines) {
  Cluster cluster{std::move(name), {}};
  for (const NodeGroup& machine : machines) {
    const auto group = std::ranges::find_if(cluster.groups, [&](const NodeGroup& each) {
      return each.capacity == machine.capacity && each.labels == machine.labels;
    });
    if (group != cluster.groups.end()) {
      ++group->count;
    } else {
      cluster.groups.push_back(machine);
      cluster.groups.back().name = fmt::format("g{}", cluster.groups.size() - 1);
    }
  }
  return cluster;
}

Federation cut_machines(std::span<const NodeGroup> machines, const MachineCut& cut, const std::string& file) {
  const auto nodes = static_cast<std::size_t>(cut.nodes.value_or(std::ssize(machines)));
  if (nodes > machines.size()) {
    throw InputError(
        fmt::format("{}: it has {} machines, not {}; ask for fewer nodes", file, machines.size(), nodes));
  }
  const auto clusters = static_cast<std::size_t>(
      cut.clusters.value_or(std::min(MachineCut::kDefaultClusters, static_cast<std::int64_t>(nodes))));
  if (clusters > nodes) {
    throw InputError(fmt::format("{}: {} machines cannot make {} clusters; ask for fewer clusters", file,
                                 nodes, clusters));
  }
  Federation federation;
  for (std::size_t i = 0; i < clusters; ++i) {
    const std::size_t begin = i * nodes / clusters;
    federation.clusters.push_back(
        cluster_of(fmt::format("c{}", i), machines.subspan(begin, ((i + 1) * nodes / clusters) - begin)));
  }
  return federation;
}

}  // namespace

Workload load_workload(const fs::path& path, const Selection& selection) {
  Workload workload = read_any(path, selection);
  if (workload.jobs.empty() && selection.window.is_everything()) {
    std::string skipped;
    for (const auto& [reason, rows] : workload.skipped)
      skipped += fmt::format("; skipped as {}: {}", reason, rows);
    throw InputError(
        fmt::format("{}: no row gives a task{}", path.string(), skipped.empty() ? "; add one" : skipped));
  }
  try {
    return select_jobs(std::move(workload), selection);
  } catch (const InputError& problem) {
    throw InputError(path.string() + ": " + problem.what());
  }
}

Federation load_federation(const fs::path& path, const MachineCut& cut) {
  constexpr std::size_t kLargest = std::size_t{64} << 20;
  TextReader text(path, {"server_event.csv", "machine_meta.csv"});
  const std::vector<Cells> sample = sample_rows(text.peek());
  if (const std::optional<AlibabaYear> year = recognise_alibaba_machines(sample)) {
    std::vector<NodeGroup> machines;
    for (const Resources& capacity : read_alibaba_machines(text, *year))
      machines.push_back({{}, 1, capacity});
    return cut_machines(machines, cut, text.name());
  }
  if (recognise_gpu_nodes(sample)) return cut_machines(read_gpu_nodes(text), cut, text.name());
  if (has_job_column(sample) || recognise_gpu_pods(sample) || recognise_swf(text.peek()) ||
      recognise_alibaba_tasks(sample)) {
    throw InputError(text.name() + ": this describes jobs, not machines; pass it as --workload");
  }
  if (cut.clusters || cut.nodes) {
    throw InputError(text.name() +
                     ": this file names its own clusters; --clusters and --nodes cut only a machine table");
  }
  std::string whole;
  while (const std::optional<std::string_view> line = text.next_line()) {
    (whole += *line) += '\n';
    if (whole.size() > kLargest)
      throw InputError(text.name() + ": larger than 64 MiB; put equal nodes in groups");
  }
  return parse_federation(whole, text.name());
}

std::variant<Workload, Federation> load_either(const fs::path& path, const Selection& selection,
                                               const MachineCut& cut) {
  if (fs::is_regular_file(path) && looks_like_federation(open_tasks(path).peek())) {
    if (selection != Selection())
      throw InputError(path.string() + ": it holds machines; leave out the flags that select jobs");
    return load_federation(path, cut);
  }
  if (cut.clusters || cut.nodes)
    throw InputError(path.string() + ": it holds jobs; leave out --clusters and --nodes");
  return load_workload(path, selection);
}

}  // namespace fedsched
