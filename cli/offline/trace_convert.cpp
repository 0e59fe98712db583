// `fedsched trace convert` turns a trace, a machine table or a live federation's history into fedsched's own
// workload CSV or federation file.
#include <fmt/format.h>

#include "cli/offline/commands.hpp"
#include "cli/options.hpp"
#include "cli/workload_options.hpp"
#include "common/base/files.hpp"
#include "common/parse/federation_file.hpp"
#include "common/storage/state_folder.hpp"
#include "experiments/history/past_jobs.hpp"
#include "experiments/report/schedule_writer.hpp"
#include "traces/formats/native.hpp"

namespace fedsched {
namespace {

struct ConvertRequest {
  CaseSpec input;
  std::vector<std::filesystem::path> more;
  std::filesystem::path out;
};

std::variant<Workload, Federation> load_input(const ConvertRequest& request,
                                              std::vector<std::string>& notes) {
  const CaseSpec& input = request.input;
  std::vector<std::filesystem::path> files = request.more;
  files.insert(files.begin(), input.workload);
  for (const std::filesystem::path& file : files) refuse_overwriting(file, request.out);
  refuse_overwriting(input.selection.run_times, request.out);
  const bool is_store = is_job_store(input.workload);
  const bool cuts = input.cut.clusters || input.cut.nodes;
  if (files.size() > 1 && cuts)
    throw InputError("each file is one cluster; leave out --clusters and --nodes");
  if (files.size() > 1 || (!cuts && !is_store && is_kubectl_list(input.workload)))
    return load_kubectl_lists(files, input.selection, notes);
  if (!is_store) return load_either(input.workload, input.selection, input.cut);
  refuse_overwriting(StateFolder(input.workload).store(), request.out);
  return load_history(input.workload, input.selection);
}

void convert(const ConvertRequest& request) {
  std::vector<std::string> notes;
  const std::variant<Workload, Federation> loaded = load_input(request, notes);
  if (const auto* federation = std::get_if<Federation>(&loaded)) {
    write_file(request.out, format_federation(*federation));
    fmt::print(stderr, "Wrote {}: {}\n", request.out.string(), describe(*federation));
  } else {
    const auto& workload = std::get<Workload>(loaded);
    write_native(workload, request.out);
    fmt::print(stderr, "Wrote {}: {}\n", request.out.string(), describe(workload));
    if (!workload.skipped.empty()) fmt::print(stderr, "{}\n", describe_skipped(workload));
    notes = workload.notes;
    if (has_formula_names(workload))
      notes.emplace_back("A spreadsheet would take some of its names for formulas; import it there as text.");
  }
  for (const std::string& note : notes) fmt::print(stderr, "Note: {}\n", note);
}

}  // namespace

CliCommand trace_convert_command() {
  const auto request = std::make_shared<ConvertRequest>();
  CliCommand command{
      "convert",
      "Write the jobs of a trace or a state folder as a workload CSV, or machines as a federation",
      "fedsched trace convert batch_task.csv --from 40000 --jobs 500 --out jobs.csv",
      trace_flags(request->input),
      [request](const Arguments& /*arguments*/) { convert(*request); },
      {}};
  command.add({{"more", "FILE", "Further lists from kubectl: of other clusters, days or kinds of object",
                [request](const std::string& text) { request->more.emplace_back(text); }, Occurs::kRepeated},
               path_option("--out", "FILE", "The workload CSV or federation YAML to write", request->out,
                           Occurs::kRequired)});
  return command;
}

}  // namespace fedsched
