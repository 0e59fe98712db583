#include "experiments/report/forecast_writer.hpp"

#include <fmt/format.h>

#include "common/parse/quantity.hpp"
#include "traces/text/csv.hpp"

namespace fedsched {

ForecastWriter::ForecastWriter(const Case& input, PendingFile& file) : input_(input), file_(file) {
  file_.write("job,start_p50,start_p90\n");
}

void ForecastWriter::add(const ReplayLog& log) {
  const auto cell = [&](Time placed) {
    return placed == kNever ? "" : format_seconds(placed + input_.start_delay);
  };
  std::string text;
  for (const auto& [job, likely, bound] : log.extra.forecasts)
    text += fmt::format("{},{},{}\n", spreadsheet_cell(input_.workload.jobs[job].job.name), cell(likely),
                        cell(bound));
  file_.write(text);
}

}  // namespace fedsched
