#include "experiments/report/timeline_writer.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace fedsched {
namespace {

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

TimelineWriter::TimelineWriter(const Case& input, PendingFile& file)
    : workload_(input.workload), file_(file) {
  std::string text = R"({"displayTimeUnit":"ms","traceEvents":[)";
  for (const Cluster& cluster : input.federation.clusters) {
    node_names_.push_back(cluster.node_names());
    text += fmt::format(
        "{}\n"
        R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})",
        node_names_.size() > 1 ? "," : "", node_names_.size(), json_string(cluster.name));
  }
  // A thread with a process's number would count as that process's main one.
  threads_ = std::ssize(node_names_);
  file_.write(text);
}

std::int64_t TimelineWriter::lane_for(const Run& run, std::string& text) {
  std::multimap<Time, std::int64_t>& lanes = lanes_[{run.cluster, run.node}];
  if (!lanes.empty() && lanes.begin()->first <= run.start)
    return lanes.emplace(run.end, lanes.extract(lanes.begin()).mapped())->second;
  lanes.emplace(run.end, ++threads_);
  text += fmt::format(
      ",\n"
      R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}}}})",
      run.cluster + 1, threads_, json_string(node_names_[run.cluster][run.node]));
  return threads_;
}

void TimelineWriter::add(const ReplayLog& log) {
  std::string text;
  for (const Run& run : log.runs) {
    const Job& job = workload_.jobs[run.job].job;
    const std::int64_t lane = lane_for(run, text);
    text += fmt::format(
        ",\n"
        R"({{"ph":"X","name":{},"pid":{},"tid":{},"ts":{},"dur":{},"args":{{"task":{},"first_instance":{},"instances":{}}}}})",
        json_string(job.name), run.cluster + 1, lane, run.start, run.end - run.start,
        json_string(job.tasks[run.task].name), run.first_instance, run.count);
  }
  file_.write(text);
}

}  // namespace fedsched
