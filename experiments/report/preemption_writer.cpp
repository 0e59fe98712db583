#include "experiments/report/preemption_writer.hpp"

#include <fmt/format.h>

#include "common/parse/quantity.hpp"
#include "traces/text/csv.hpp"

namespace fedsched {

PreemptionWriter::PreemptionWriter(const Case& input, PendingFile& file) : input_(input), file_(file) {
  for (const Cluster& cluster : input.federation.clusters) node_names_.push_back(cluster.node_names());
  file_.write("job,task,instance,cluster,node,start,end,lost,by,reason\n");
}

void PreemptionWriter::add(const ReplayLog& log) {
  std::string text;
  for (const auto& [run, cause] : log.extra.preemptions) {
    const Job& job = input_.workload.jobs[run.job].job;
    const Task& task = job.tasks[run.task];
    const Time length = run.end - run.start;
    for (std::int32_t i = 0; i < run.count; ++i)
      text += fmt::format("{},{},{},{},{},{},{},{},{},{}\n", spreadsheet_cell(job.name),
                          spreadsheet_cell(task.name), run.first_instance + i,
                          spreadsheet_cell(input_.federation.clusters[run.cluster].name),
                          spreadsheet_cell(node_names_[run.cluster][run.node]), format_seconds(run.start),
                          format_seconds(run.end), format_seconds(length - task.saved_of(length)),
                          spreadsheet_cell(cause.name), cause.reclaims ? "guarantee" : "priority");
  }
  file_.write(text);
}

}  // namespace fedsched
