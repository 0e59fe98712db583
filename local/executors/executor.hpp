#pragma once

#include <functional>
#include <vector>

#include "common/model/live_messages.hpp"
#include "common/storage/event_log.hpp"
#include "local/nodes/monitor.hpp"
#include "local/nodes/node_pool.hpp"

namespace fedsched {

struct RunRequest {
  RunId id;
  JobSpecPtr spec;
  NodeId node = 0;
  DeviceSet devices = 0;
  Time start = 0;
  std::string node_name = {};

  [[nodiscard]] const Task& task() const { return spec->job.tasks[id.task]; }
  [[nodiscard]] const TaskProgram& program() const { return spec->programs[id.task]; }
};

struct RunEnd {
  RunId id;
  RunResult result;
};

/// What has changed in a cluster that is not the agent's alone.
struct ClusterChanges {
  /// All of them, a group for each, if they have changed.
  std::optional<std::vector<NodeGroup>> nodes;
  /// By node. One of which nothing has been said takes nothing.
  std::vector<std::pair<std::string, Occupancy>> others;
  /// Runs, and the nodes that they are really on.
  std::vector<std::pair<RunId, std::string>> moved;
  /// Runs that ask for more than their tasks say, since the cluster has added a sidecar or a default.
  std::vector<std::pair<RunId, Resources>> grown;
  std::vector<LogEvent> events;
  /// As in an Update.
  std::string trouble;
  std::string unmeasured;
};

/// Runs a live cluster's instances. They may outlive the agent, whose successor then gives the same orders
/// again. For one thread. A fault of the machine, such as a full disk, is an exception and no run's failure.
class Executor : public UsageSource {
 public:
  [[nodiscard]] virtual const char* name() const = 0;
  [[nodiscard]] virtual bool runs_commands() const { return true; }
  /// Where its runs are. That must not change while it has any.
  [[nodiscard]] virtual std::string site() const { return name(); }
  [[nodiscard]] virtual Capabilities capabilities() const { return {}; }

  /// Starts it, unless it has ever been started: then it only finds it again. Either way, its end comes from
  /// `collect`.
  virtual void start(const RunRequest& request) = 0;
  /// Has it end soon, or never start. Its end comes from `collect` too.
  virtual void stop(const RunRequest& request) = 0;
  /// No run of a movable job goes on beyond this time, even if the agent is dead by then.
  virtual void renew_lease(Time until) = 0;
  /// Every run that has not ended has been ordered, and every end that was collected is stored.
  virtual void end_round() {}

  /// The runs of which nothing is left, each at least once. It never waits.
  virtual std::vector<RunEnd> collect(Time now) = 0;
  // When to call that: at this time, or when this descriptor, if it is not -1, can be read.
  [[nodiscard]] virtual Time wake_time() const = 0;
  [[nodiscard]] virtual int descriptor() const { return -1; }

  /// After each `collect`.
  virtual ClusterChanges changes(Time /*now*/) { return {}; }
  /// What keeps a run of this attempt from starting or ending; empty if nothing does.
  [[nodiscard]] virtual std::string obstacle(const Attempt& /*attempt*/) const { return {}; }

  // For logs that are elsewhere:
  virtual void fetch_logs(const Attempt& /*attempt*/) {}
  [[nodiscard]] virtual bool is_fetching_logs(const Attempt& /*attempt*/) const { return false; }
  /// Up to a page of them, after the first `skip`.
  [[nodiscard]] virtual std::vector<LogStream> logs(const Attempt& /*attempt*/, std::int64_t /*skip*/) const {
    return {};
  }
  /// Up to a chunk; empty at the end.
  [[nodiscard]] virtual std::string read_log(const Attempt& /*attempt*/, const std::string& /*stream*/,
                                             std::int64_t /*offset*/) const {
    return {};
  }
  /// Called now and then. It may delete old traces of attempts that are not `in_use`.
  virtual void tidy(const std::function<bool(const Attempt&)>& /*in_use*/) {}
};

/// The task's own variables, and those that tell an instance who and where it is.
std::map<std::string, std::string> environment_of(const RunRequest& request, const std::string& cluster);

RunResult stopped_result(Time end);
RunResult lapsed_result(Time end);
RunResult timed_out_result(Time end, Time limit);

}  // namespace fedsched
