// An Executor starts and stops a live cluster's runs for the local agent: as processes, as Kubernetes pods,
// or in emulation. A run is one try of one instance of a task.
#pragma once

#include <functional>
#include <vector>

#include "common/model/live_messages.hpp"
#include "common/storage/event_log.hpp"
#include "local/nodes/monitor.hpp"
#include "local/nodes/node_pool.hpp"

namespace fedsched {

/// A RunRequest says what to run and where the agent has placed it.
struct RunRequest {
  RunId id;
  JobSpecPtr spec;
  NodeId node = 0;
  DeviceSet devices = 0;
  Time start = 0;
  std::string node_name = {};
  /// For a stop: how long the run has to end after SIGTERM, if not as long as usual.
  std::optional<Time> grace = std::nullopt;
  /// How often the cluster has cut this instance short before.
  std::int32_t disruptions = 0;
  /// Whether the job has results here, so that it can no longer go to another cluster.
  bool is_committed = false;
  /// The nodes that have refused the task's pods.
  std::vector<std::string> avoided_nodes = {};

  [[nodiscard]] const Task& task() const { return spec->job.tasks[id.task]; }
  [[nodiscard]] const TaskProgram& program() const { return spec->programs[id.task]; }
};

/// A GangPlace is a run's place among all instances of its gang, counted through the gang's tasks in order.
struct GangPlace {
  std::int64_t rank = 0;
  std::int64_t size = 0;
  /// The run of rank 0.
  RunId first;
};

/// Returns nothing for a task that is no gang.
std::optional<GangPlace> gang_place(const RunRequest& request);

struct RunEnd {
  RunId id;
  RunResult result;
  /// Set if the run's node does not suit it: the rules for nodes that its pod had after admission.
  std::optional<Selector> unsuited_under = std::nullopt;
};

/// ClusterChanges tell the agent what has changed in a cluster that it shares with others, as on Kubernetes.
struct ClusterChanges {
  /// All nodes, with a group for each, if the list has changed.
  std::optional<std::vector<NodeGroup>> nodes;
  /// What others occupy, by node name. A node that has never been listed here takes no runs.
  std::vector<std::pair<std::string, Occupancy>> others;
  /// Runs that are on another node than requested, each with that node's name.
  std::vector<std::pair<RunId, std::string>> moved;
  /// Runs that ask for more than their tasks say, since the cluster has added a sidecar or a default.
  std::vector<std::pair<RunId, Resources>> grown;
  /// Attempts of which a pod has got a node.
  std::vector<Attempt> under_way;
  std::vector<LogEvent> events;
  /// `trouble` and `unmeasured` go into the fields of those names in the agent's Update.
  std::string trouble;
  std::string unmeasured;
};

/// Runs may outlive the agent, whose successor then makes the same requests again. An Executor is for one
/// thread. A fault of the machine, such as a full disk, is an exception and no run's failure.
class Executor : public UsageSource {
 public:
  [[nodiscard]] virtual const char* name() const = 0;
  [[nodiscard]] virtual bool runs_commands() const { return true; }
  /// Names where the runs are, such as a server and namespace. The site must not change while there are runs.
  [[nodiscard]] virtual std::string location() const { return name(); }
  [[nodiscard]] virtual Capabilities capabilities() const { return {}; }
  /// See `Hello::site`.
  [[nodiscard]] virtual std::string site() const { return {}; }

  /// Starts the run. A run that has ever been started is only found again. Either way, `collect` reports its
  /// end.
  virtual void start(const RunRequest& request) = 0;
  /// Makes the run end soon, or never start. `collect` reports this end too.
  virtual void stop(const RunRequest& request) = 0;
  /// No run of a movable job goes on beyond this time, even if the agent is dead by then.
  virtual void renew_lease(Time until) = 0;
  /// Tells the executor that every unfinished run has been requested, and every collected end is stored.
  virtual void end_round() {}

  /// Returns the runs that have ended and left nothing running, each at least once. It never waits.
  virtual std::vector<RunEnd> collect(Time now) = 0;
  // Call `collect` at `wake_time`, or when `descriptor`, if it is not -1, can be read.
  [[nodiscard]] virtual Time wake_time() const = 0;
  [[nodiscard]] virtual int descriptor() const { return -1; }

  /// Returns what has changed since the last call. The agent calls it after each `collect`.
  virtual ClusterChanges changes(Time /*now*/) { return {}; }
  /// What keeps a run of this attempt from starting or ending; empty if nothing does.
  [[nodiscard]] virtual std::string blocked_reason(const Attempt& /*attempt*/) const { return {}; }

  // These two are for logs that must first be copied from elsewhere, such as a pod's.
  virtual void fetch_logs(const Attempt& /*attempt*/) {}
  [[nodiscard]] virtual bool is_fetching_logs(const Attempt& /*attempt*/) const { return false; }
  /// Lists up to a page of the attempt's logs, after the first `skip`.
  [[nodiscard]] virtual LogPage logs(const Attempt& /*attempt*/, std::int64_t /*skip*/) const { return {}; }
  /// Reads up to a chunk of a log. The result is empty at the log's end.
  [[nodiscard]] virtual std::string read_log(const Attempt& /*attempt*/, const std::string& /*stream*/,
                                             std::int64_t /*offset*/) const {
    return {};
  }
  /// The agent calls this now and then. It may delete old files of attempts that are not `in_use`.
  virtual void delete_old_logs(const std::function<bool(const Attempt&)>& /*in_use*/) {}
};

/// The task's own environment variables, and the FEDSCHED_ ones that tell an instance who and where it is.
/// `gang_address` is where the first member of its gang can be reached, if it has one.
std::map<std::string, std::string> environment_of(const RunRequest& request, const std::string& cluster,
                                                  const std::string& gang_address);

/// The variables by which torch.distributed and torchrun find their peers; none without a `master_port`. A
/// variable of the user's with the same name goes first.
std::map<std::string, std::string> rendezvous_of(const RunRequest& request, const std::string& gang_address);

RunResult stopped_result(Time end);
RunResult lapsed_result(Time end);
RunResult timed_out_result(Time end, Time limit);

}  // namespace fedsched
