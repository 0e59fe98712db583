#include "experiments/report/decision_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/parse/quantity.hpp"
#include "traces/text/csv.hpp"

namespace fedsched {

DecisionWriter::DecisionWriter(const Federation& federation, PendingFile& file)
    : federation_(federation), file_(file) {
  for (const Cluster& cluster : federation.clusters) node_names_.push_back(cluster.node_names());
  file_.write(
      "time,cluster,node,source,score,learned,cpu_match,memory_match,gpu_match,utilization,suitability\n");
}

void DecisionWriter::add(const ReplayLog& log) {
  std::string text;
  for (const auto& [time, cluster, note] : log.extra.placements) {
    text += fmt::format("{},{},{},{},{:.6g},{:.6g},{:.6g}\n", format_seconds(time),
                        spreadsheet_cell(federation_.clusters[cluster].name),
                        spreadsheet_cell(node_names_[cluster][note.node]), kScoreSourceNames.at(note.source),
                        note.score, note.learned, fmt::join(note.parts, ","));
  }
  file_.write(text);
}

}  // namespace fedsched
