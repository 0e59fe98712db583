#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "common/federation_file.hpp"
#include "common/files.hpp"
#include "common/state_folder.hpp"
#include "experiments/live/past_jobs.hpp"
#include "traces/native.hpp"

namespace fedsched {
namespace {

struct ConvertRequest {
  CaseSpec input;
  std::filesystem::path out;
};

void convert(const ConvertRequest& request) {
  const CaseSpec& input = request.input;
  refuse_overwriting(input.workload, request.out);
  const bool is_store = is_job_store(input.workload);
  if (is_store) refuse_overwriting(StateFolder(input.workload).store(), request.out);
  const std::variant<Workload, Federation> loaded =
      is_store ? select_jobs(read_past_jobs(input.workload), input.selection)
               : load_either(input.workload, input.selection, input.cut);
  if (const auto* federation = std::get_if<Federation>(&loaded)) {
    write_file(request.out, format_federation(*federation));
    fmt::print(stderr, "Wrote {}: {}\n", request.out.string(), describe(*federation));
    return;
  }
  const auto& workload = std::get<Workload>(loaded);
  write_native(workload, request.out);
  fmt::print(stderr, "Wrote {}: {}\n", request.out.string(), describe(workload));
  if (!workload.skipped.empty()) fmt::print(stderr, "{}\n", describe_skipped(workload));
  for (const std::string& note : workload.notes) fmt::print(stderr, "Note: {}\n", note);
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
  command.add({path_option("--out", "FILE", "The workload CSV or federation YAML to write", request->out,
                           Occurs::kRequired)});
  return command;
}

}  // namespace fedsched
