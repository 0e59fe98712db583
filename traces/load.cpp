#include "traces/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "common/base/process.hpp"
#include "common/base/text.hpp"
#include "common/parse/document.hpp"
#include "common/parse/federation_file.hpp"
#include "traces/formats/alibaba/gpu.hpp"
#include "traces/formats/alibaba/instances.hpp"
#include "traces/formats/alibaba/machines.hpp"
#include "traces/formats/export_advice.hpp"
#include "traces/formats/kubernetes/history.hpp"
#include "traces/formats/kubernetes/list.hpp"
#include "traces/formats/kubernetes/nodes.hpp"
#include "traces/formats/native.hpp"
#include "traces/formats/philly.hpp"
#include "traces/formats/slurm.hpp"
#include "traces/formats/swf.hpp"
#include "traces/text/header.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

TextReader open_tasks(const fs::path& path) { return {path, {"batch_task.csv"}}; }
TextReader open_machines(const fs::path& path) { return {path, {"server_event.csv", "machine_meta.csv"}}; }

/// A WorkloadFormat is a kind of job file that is recognised by its content.
struct WorkloadFormat {
  /// `start` is the start of the file's text, and `sample` is its first rows, split into cells.
  bool (*recognise)(std::string_view start, const std::vector<Cells>& sample);
  Workload (*read)(TextReader& text, const Selection& selection);
};

/// To add a format, write its reader in traces/formats/ and add a row here. The first match reads the file.
/// `read_any` tries two formats before these, because flags bear on them: the native CSV (`--columns`) and
/// Alibaba's task table (`--run-times`).
constexpr auto kWorkloadFormats = std::to_array<WorkloadFormat>({
    {[](std::string_view start, const std::vector<Cells>&) {
       return recognise_kubectl(start) == KubectlList::kHistory;
     },
     [](TextReader& text, const Selection&) {
       KubernetesHistory history;
       history.read(text);
       return history.finish();
     }},
    {[](std::string_view, const std::vector<Cells>& sample) { return recognise_sacct(sample); },
     [](TextReader& text, const Selection& selection) { return read_sacct(text, selection.dates); }},
    {[](std::string_view, const std::vector<Cells>& sample) { return recognise_gpu_pods(sample); },
     [](TextReader& text, const Selection& selection) { return read_gpu_pods(text, selection.untimed); }},
    {[](std::string_view, const std::vector<Cells>& sample) { return recognise_philly(sample); },
     [](TextReader& text, const Selection&) { return read_philly(text); }},
    {[](std::string_view start, const std::vector<Cells>&) { return recognise_swf(start); },
     [](TextReader& text, const Selection&) { return read_swf(text); }},
});

/// Null if no row of the table recognises the file.
const WorkloadFormat* find_workload_format(std::string_view start, const std::vector<Cells>& sample) {
  for (const WorkloadFormat& format : kWorkloadFormats) {
    if (format.recognise(start, sample)) return &format;
  }
  return nullptr;
}

bool has_job_column(const std::vector<Cells>& sample) { return has_columns(sample, {"job", "duration"}); }

bool looks_like_federation(std::string_view text) {
  if (const KubectlList list = recognise_kubectl(text); list != KubectlList::kNone)
    return list == KubectlList::kNodes;
  const std::vector<Cells> sample = sample_rows(text);
  if (has_job_column(sample) || recognise_swf(text)) return false;
  const std::string lines = "\n" + lower_case(text);
  return recognise_alibaba_machines(sample) || recognise_gpu_nodes(sample) ||
         std::ranges::any_of(std::array{"clusters:", "\ncluster:", "\"clusters\""},
                             [&](const char* key) { return lines.find(key) != std::string::npos; });
}

Workload read_alibaba(const fs::path& path, TextReader& text, AlibabaYear year, const Selection& selection) {
  std::function<TextReader()> reopen;
  if (fs::is_regular_file(path)) reopen = [&] { return open_tasks(path); };
  Workload workload = read_alibaba_tasks(text, year, selection.window, reopen);
  if (selection.run_times.empty()) {
    workload.notes.emplace_back(
        "Alibaba's task table gives each task's span, which covers all its waves of instances. Every "
        "instance runs for "
        "that span here, which overstates the work (about 4 times in the 2017 trace). --run-times takes the "
        "real ones.");
  } else {
    TextReader instances(selection.run_times, {"batch_instance.csv"});
    apply_run_times(instances, year, workload);
  }
  return workload;
}

Workload read_any(const fs::path& path, const Selection& selection) {
  TextReader text = open_tasks(path);
  const std::vector<Cells> sample = sample_rows(text.peek());
  const bool is_native = has_job_column(sample) || !selection.columns.empty();
  const bool is_sacct = recognise_sacct(sample);  // now, since reading invalidates the sample
  if (const auto year = is_native ? std::nullopt : recognise_alibaba_tasks(sample))
    return read_alibaba(path, text, *year, selection);
  if (!selection.run_times.empty())
    throw InputError(text.name() + ": --run-times is only for Alibaba's batch_task.csv");
  if (is_native) {
    Workload workload = read_native(text, selection);
    if (is_sacct)
      workload.notes.emplace_back(
          "This looks like sacct's output. Without --columns, its steps, nodes and units are understood.");
    return workload;
  }
  if (looks_like_federation(text.peek()))
    throw InputError(text.name() + ": this describes machines, not jobs; pass it as --federation");
  if (const WorkloadFormat* format = find_workload_format(text.peek(), sample))
    return format->read(text, selection);
  if (recognise_alibaba_instances(sample))
    throw InputError(text.name() +
                     ": these are instances; pass them as --run-times, with batch_task.csv as the workload");
  if (const std::optional<std::string> advice = advice_on_export(text.peek()))
    throw InputError(text.name() + ": " + *advice);
  return read_native(text, selection);
}

Cluster cluster_of(std::string name, std::span<const NodeGroup> machines) {
  Cluster cluster{std::move(name), {}};
  for (const NodeGroup& machine : machines) {
    const auto group = std::ranges::find_if(cluster.groups, [&](const NodeGroup& each) {
      return each.capacity == machine.capacity && each.labels == machine.labels &&
             each.max_instances == machine.max_instances;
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

std::string kubeconfig_beside(const fs::path& federation, const std::string& name) {
  if (name.empty() || name == KubernetesCluster::kInCluster) return name;
  const std::string home = environment_variable("HOME");
  if (name.starts_with("~/") && !home.empty()) return home + name.substr(1);
  return fs::absolute(federation).parent_path() / name;
}

/// Returns "east" for east-nodes.json.gz.
std::string cluster_name_of(const fs::path& path) {
  std::vector<std::string> words =
      split(path.filename().string().substr(0, path.filename().string().find('.')), "-_");
  std::erase(words, "nodes");
  return words.empty() ? "cluster" : join(words, "-");
}

Workload select_loaded(Workload workload, const fs::path& path, const Selection& selection) {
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

/// `read` is for YAML and JSON.
Federation read_machines(const fs::path& path, const MachineCut& cut, Federation (*read)(const Document&)) {
  constexpr std::size_t kLargest = std::size_t{64} << 20;
  TextReader text = open_machines(path);
  const std::vector<Cells> sample = sample_rows(text.peek());
  if (const std::optional<AlibabaYear> year = recognise_alibaba_machines(sample)) {
    std::vector<NodeGroup> machines;
    for (const Resources& capacity : read_alibaba_machines(text, *year))
      machines.push_back({{}, 1, capacity});
    return cut_machines(machines, cut, text.name());
  }
  if (recognise_gpu_nodes(sample)) return cut_machines(read_gpu_nodes(text), cut, text.name());
  const KubectlList list = recognise_kubectl(text.peek());
  if (list == KubectlList::kNodes) {
    std::vector<std::string> notes;
    const std::vector<NodeGroup> nodes = read_kubectl_nodes(text, notes);
    return cut.clusters || cut.nodes ? cut_machines(nodes, {cut.clusters.value_or(1), cut.nodes}, text.name())
                                     : Federation{{cluster_of(cluster_name_of(path), nodes)}};
  }
  if (has_job_column(sample) || recognise_alibaba_tasks(sample) ||
      find_workload_format(text.peek(), sample) != nullptr) {
    throw InputError(text.name() + ": this describes jobs, not machines; pass it as --workload");
  }
  if (const std::optional<std::string> advice = advice_on_export(text.peek());
      advice && !looks_like_federation(text.peek()))
    throw InputError(text.name() + ": " + *advice);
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
  Federation federation = read(Document::parse(whole, text.name()));
  if (federation.hub) federation.hub->kubeconfig = kubeconfig_beside(path, federation.hub->kubeconfig);
  for (Cluster& cluster : federation.clusters) {
    if (cluster.kubernetes)
      cluster.kubernetes->kubeconfig = kubeconfig_beside(path, cluster.kubernetes->kubeconfig);
  }
  return federation;
}

}  // namespace

Workload load_workload(const fs::path& path, const Selection& selection) {
  return select_loaded(read_any(path, selection), path, selection);
}

Federation load_federation(const fs::path& path, const MachineCut& cut) {
  return read_machines(path, cut, read_federation);
}

Federation load_global_settings(const fs::path& path) {
  return read_machines(path, {}, read_global_settings);
}

bool is_kubectl_list(const fs::path& path) {
  return fs::is_regular_file(path) && recognise_kubectl(open_tasks(path).peek()) != KubectlList::kNone;
}

std::variant<Workload, Federation> load_kubectl_lists(const std::vector<fs::path>& paths,
                                                      const Selection& selection,
                                                      std::vector<std::string>& notes) {
  std::optional<KubernetesHistory> history;
  Federation federation;
  for (const fs::path& path : paths) {
    TextReader text = open_tasks(path);
    const KubectlList list = recognise_kubectl(text.peek());
    if (list == KubectlList::kNone)
      throw InputError(text.name() + ": " +
                       advice_on_export(text.peek())
                           .value_or("only kubectl's lists can be joined; convert this file alone"));
    if (list == KubectlList::kHistory) {
      (history ? *history : history.emplace()).read(text);
      continue;
    }
    std::string name = cluster_name_of(path);
    if (std::ranges::count(federation.clusters, name, &Cluster::name) > 0)
      name += fmt::format("-{}", federation.clusters.size() + 1);
    federation.clusters.push_back(cluster_of(name, read_kubectl_nodes(text, notes)));
  }
  if (history && federation.clusters.empty())
    return select_loaded(history->finish(), paths.front(), selection);
  if (history) throw InputError("some files list pods and some nodes; convert each kind apart");
  if (selection != Selection())
    throw InputError(paths.front().string() + ": it holds machines; leave out the flags that select jobs");
  return federation;
}

std::variant<Workload, Federation> load_either(const fs::path& path, const Selection& selection,
                                               const MachineCut& cut) {
  // An archive may hold both tasks and machines.
  const auto open = cut.clusters || cut.nodes ? open_machines : open_tasks;
  if (fs::is_regular_file(path) && looks_like_federation(open(path).peek())) {
    if (selection != Selection())
      throw InputError(path.string() + ": it holds machines; leave out the flags that select jobs");
    return load_federation(path, cut);
  }
  if (cut.clusters || cut.nodes)
    throw InputError(path.string() + ": it holds jobs; leave out --clusters and --nodes");
  return load_workload(path, selection);
}

}  // namespace fedsched
