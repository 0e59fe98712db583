// These are the messages between the global and the local agents of a live federation. They wrap the
// scheduling messages of messages.hpp, and add what a replay does not need: sessions, leases, attempts,
// results and logs.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/model/federation.hpp"
#include "common/model/messages.hpp"
#include "common/model/reason.hpp"
#include "common/model/spending.hpp"
#include "common/parse/job_spec.hpp"
#include "common/scheduling/scorecard.hpp"

namespace fedsched {

enum class JobState : std::uint8_t { kQueued, kRunning, kSucceeded, kFailed, kCancelled, kLast = kCancelled };
inline constexpr std::array<const char*, 5> kJobStateNames = {"queued", "running", "succeeded", "failed",
                                                              "cancelled"};
inline const char* name_of(JobState state) { return kJobStateNames.at(static_cast<std::size_t>(state)); }
inline bool has_ended(JobState state) { return state > JobState::kRunning; }

/// An Attempt identifies one dispatch of a job or a piece to a cluster. A job that is sent again gets a new
/// attempt.
struct Attempt {
  JobId job = 0;
  /// Taken from the clock, so that a store which is restored from a backup repeats none.
  std::uint64_t number = 0;

  friend auto operator<=>(const Attempt&, const Attempt&) = default;
};

/// A RunId identifies a run: one try of one instance.
struct RunId {
  Attempt attempt;
  TaskIndex task = 0;
  std::int32_t instance = 0;
  /// The number of this try, from 1.
  std::int32_t tries = 1;

  friend auto operator<=>(const RunId&, const RunId&) = default;
};

/// A RunResult says how a run ended.
struct RunResult {
  enum class Kind : std::uint8_t {
    kSucceeded,
    kFailed,
    /// The run was stopped on request.
    kStopped,
    /// The run was stopped because the cluster's lease expired.
    kLapsed,
    /// The infrastructure failed, as when a node is deleted. The instance runs again without using a retry.
    kLost,
    /// Like kLost, but the cluster refuses the run. A job that has done nothing there returns to the global
    /// agent.
    kRejected,
    kLast = kRejected
  };

  /// What the task's pod failure policy makes of a run that did not succeed, from the mildest up.
  enum class Handling : std::uint8_t { kIgnore, kUsual, kFailInstance, kFailJob, kLast = kFailJob };

  Kind kind = Kind::kSucceeded;
  /// The exit status as a shell would give it; -1 if there is none.
  std::int32_t exit_code = -1;
  /// A description for people, such as "exited with status 3".
  std::string text;
  Time end = 0;
  /// With kLost: the run had begun, and the cluster cut it short. Its instance pauses before the next try.
  bool disrupted = false;
  Handling handling = Handling::kUsual;
  /// With kRejected: how long the job may keep meeting this refusal in every cluster before it fails.
  Time patience = kNever;
};

/// A RunRecord says where and when a run started, how its node was chosen and, once it is over, its result.
struct RunRecord {
  RunId id;
  NodeId node = 0;
  std::string node_name;
  DeviceSet devices = 0;
  Time start = 0;
  Scorecard scorecard;
  std::optional<RunResult> result;
  /// Set once it has been told to make way.
  std::optional<PreemptionCause> preemption = std::nullopt;
  /// What its share of the node costs for each hour.
  double price = 0;
};

/// The most runs that a message lists.
inline constexpr std::size_t kMostRunsListed = 10;

/// A PreemptionCount says how many of an attempt's runs have been told to make way for one job.
struct PreemptionCount {
  PreemptionCause cause;
  std::int64_t instances = 0;

  friend bool operator==(const PreemptionCount&, const PreemptionCount&) = default;
};

/// A Tally counts an attempt's instances: those that run, have succeeded and have failed for good.
struct Tally {
  std::int64_t running = 0;
  std::int64_t succeeded = 0;
  std::int64_t failed = 0;
  std::vector<PreemptionCount> preemptions = {};
  /// In an Update's tallies: what all its runs have spent by then, and at what rate they go on.
  Spending spent = {};
  Spending rate = {};

  friend bool operator==(const Tally&, const Tally&) = default;
};

/// A TaskUse sums up the runs of one task that have ended, however they did.
struct TaskUse {
  /// The runs that were their instance's first try.
  std::int64_t instances = 0;
  /// How long the runs took in all, and the part of that which did not succeed.
  double seconds = 0;
  double lost_seconds = 0;
  Time first_start = kNever;
  Time last_end = 0;
  double cost = 0;

  void add(const TaskUse& more) {
    instances += more.instances;
    seconds += more.seconds;
    lost_seconds += more.lost_seconds;
    first_start = std::min(first_start, more.first_start);
    last_end = std::max(last_end, more.last_end);
    cost += more.cost;
  }
  /// The run must have a result.
  void add_run(const RunRecord& run) {
    const RunResult result = run.result.value_or(RunResult());
    const double length = to_seconds(std::max<Time>(result.end - run.start, 0));
    add({run.id.tries == 1 ? 1 : 0, length, result.kind == RunResult::Kind::kSucceeded ? 0 : length,
         run.start, std::max(result.end, run.start), run.price * length / 3600});
  }

  friend bool operator==(const TaskUse&, const TaskUse&) = default;
};

/// The message of an attempt that has succeeded by one of its job's success rules.
inline constexpr const char* kSuccessRuleMessage = "it met its success policy";

/// An AttemptEnd reports how an attempt ended. None of its instances runs any more.
struct AttemptEnd {
  Attempt attempt;
  /// kQueued returns the job to the global agent's queue.
  JobState state = JobState::kSucceeded;
  std::string message;
  std::int32_t exit_code = -1;
  Time end = 0;
  /// By task: the mean time of the instances that succeeded; kNever if none did.
  std::vector<Time> durations;
  /// The attempt's first runs, and the run that failed the job.
  std::vector<RunRecord> runs;
  Tally tally = {};
  /// For a preemptible or suspended job, or a piece, that returns to the queue: the instances that it has
  /// left. Any other job starts over.
  InstanceRanges remaining = {};
  /// By task. An agent of the first release leaves it empty.
  std::vector<TaskUse> use = {};
  /// Set if the cluster has refused the job, to the `patience` of that refusal.
  std::optional<Time> refusal = std::nullopt;
  /// As in the Stop that ended it.
  bool suspends = false;
};

/// A SerializedPolicy is a policy in a form that can be sent and stored.
struct SerializedPolicy {
  std::string name;
  /// The content of the model files, by `--model` name.
  std::map<std::string, std::string> models;
  /// The endpoint of the policy service, if `ppo` uses one.
  std::string service;
  Time service_deadline = 0;

  friend bool operator==(const SerializedPolicy&, const SerializedPolicy&) = default;
};

// Messages from a local agent to the global agent. Their times are by the local clock, which reads
// `summary.time` when the message is sent.

/// A Join begins a session.
struct Join {
  Hello hello;
  /// Identifies the global store that the cluster has served so far; empty if none.
  std::string federation;
  std::string executor;
  /// Every attempt that the cluster holds, including ended ones.
  std::vector<Attempt> attempts;
  Summary summary;
};

/// Begins the text of the reset with which the global agent refuses a second cluster of the same machines.
inline constexpr std::string_view kSameSiteRefusal = "it has the same nodes as cluster ";

/// A JobStart reports when an attempt's first instance started.
struct JobStart {
  Attempt attempt;
  Time time = 0;
  /// Room is taken, but no pod has a node yet. Another JobStart follows once one has.
  bool pending = false;
};

/// An Update carries the cluster's Report and what else has changed there.
struct Update {
  /// Of the report's lists of jobs, only `returned` is used.
  Report report;
  /// Starts and ends are reported again in each new session.
  std::vector<JobStart> starts;
  std::vector<AttemptEnd> endings;
  /// The nodes' mean measured usage.
  Usage usage{};
  /// What keeps the cluster, or some of it, from taking work; empty if nothing does.
  std::string trouble = {};
  /// Why `usage` shows the instances' requests instead of a measurement; empty if it is measured.
  std::string unmeasured = {};
  /// Of the attempts that have changed, unless they have a single instance that is on its first run, and has
  /// no price.
  std::map<Attempt, Tally> tallies = {};
};

/// An answer lists no more logs once it has this many.
inline constexpr std::int64_t kLogPage = 1000;

/// A LogStream describes one log of a run.
struct LogStream {
  /// The name has only letters, digits and dots.
  std::string name;
  RunId run;
  std::int64_t bytes = 0;
};

struct LogPage {
  std::vector<LogStream> streams;
  /// How many streams came before these, and were left out.
  std::int64_t skipped = 0;
};

/// A JobAnswer replies to the JobQuestion whose id is `question`.
struct JobAnswer {
  std::uint64_t question = 0;
  std::optional<Reason> reason;
  std::vector<RunRecord> runs;
  std::vector<LogStream> streams;
  std::string bytes;
  /// How many streams were skipped.
  std::int64_t skipped = 0;
};

using ToGlobal = std::variant<Join, Update, JobAnswer>;

// Messages from the global agent to a local agent.

/// A Welcome answers a Join, and is sent again when the policy changes.
struct Welcome {
  std::string federation;
  SerializedPolicy policy;
  Time lease = 0;
  /// Attempts that the cluster must drop before it renews its lease.
  std::vector<Attempt> stale;
};

/// A Deliver is the live form of Assign: it dispatches a job, with the programs to run.
struct Deliver {
  Attempt attempt;
  JobSpecPtr spec;
  Time max_wait = kDefaultMaxWait;
  /// How long ago the job was first overtaken; kNever if it has not been.
  Time overtaken_for = kNever;
  Standing standing = {};
  InstanceRanges remaining = {};
  /// How much longer the job may use only fixed nodes.
  Time fixed_for = 0;
};

/// A Stop tells the cluster to stop the attempt's instances, and to end the attempt in `state`.
struct Stop {
  Attempt attempt;
  JobState state = JobState::kCancelled;
  /// With kQueued: the instances that have ended will not run again.
  bool suspends = false;
};

/// A Drop lets the cluster forget these attempts: their ends are stored, or no longer matter.
struct Drop {
  std::vector<Attempt> attempts;
};

/// A JobQuestion asks a cluster why a job waits, or for the job's logs.
struct JobQuestion {
  enum class Kind : std::uint8_t { kExplain, kListLogs, kReadLog, kLast = kReadLog };

  std::uint64_t id = 0;
  Kind kind = Kind::kExplain;
  Attempt attempt;
  /// kReadLog reads `stream` from the byte `offset`. For kListLogs, `offset` is how many streams to skip.
  std::string stream;
  std::int64_t offset = 0;
  /// For kListLogs: the job's later attempts in this cluster, whose streams follow.
  std::vector<Attempt> more_attempts = {};
};

/// Deliver, and the messages that are also a Command, count towards `Report::acknowledged`.
using ToLocal = std::variant<Welcome, Deliver, Stop, Drop, JobQuestion, Recall, BacklogForecast, Evict, Scale,
                             QueueAllowances, Inquiry, PreemptionInquiry, Preempt>;

}  // namespace fedsched
