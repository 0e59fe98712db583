#include "experiments/report/wait_writer.hpp"

#include <fmt/format.h>

#include "common/parse/quantity.hpp"
#include "traces/text/csv.hpp"

namespace fedsched {

WaitWriter::WaitWriter(const Workload& workload, PendingFile& file) : workload_(workload), file_(file) {
  file_.write("time,job,submit,rule,cluster,reason\n");
}

void WaitWriter::add(const ReplayLog& log) {
  std::string text;
  for (const auto& [time, id, reason] : log.extra.waits) {
    const Job& job = workload_.jobs[id].job;
    text += fmt::format("{},{},{},{},{},{}\n", format_seconds(time), spreadsheet_cell(job.name),
                        format_seconds(job.submit), reason.rule, spreadsheet_cell(reason.cluster),
                        spreadsheet_cell(reason.text));
  }
  file_.write(text);
}

}  // namespace fedsched
