// What the agents of a live federation say to each other, beyond the messages of a replay.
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
#include "common/parse/job_spec.hpp"
#include "common/scheduling/scorecard.hpp"

namespace fedsched {

enum class JobState : std::uint8_t { kQueued, kRunning, kSucceeded, kFailed, kCancelled, kLast = kCancelled };
inline constexpr std::array<const char*, 5> kJobStateNames = {"queued", "running", "succeeded", "failed",
                                                              "cancelled"};
inline const char* name_of(JobState state) { return kJobStateNames.at(static_cast<std::size_t>(state)); }
inline bool has_ended(JobState state) { return state > JobState::kRunning; }

/// One stay of a job in a cluster.
struct Attempt {
  JobId job = 0;
  /// Taken from the clock, so that a store which is restored from a backup repeats none.
  std::uint64_t number = 0;

  friend auto operator<=>(const Attempt&, const Attempt&) = default;
};

/// One try of one instance.
struct RunId {
  Attempt attempt;
  TaskIndex task = 0;
  std::int32_t instance = 0;
  /// From 1.
  std::int32_t tries = 1;

  friend auto operator<=>(const RunId&, const RunId&) = default;
};

/// How a run ended.
struct RunResult {
  enum class Kind : std::uint8_t {
    kSucceeded,
    kFailed,
    /// On request.
    kStopped,
    /// Because the cluster's lease lapsed.
    kLapsed,
    /// Through no fault of its own, such as a deleted node. It runs again without using up a retry.
    kLost,
    /// The same, because the cluster will not take it. A job that has done nothing there goes back.
    kBarred,
    kLast = kBarred
  };

  Kind kind = Kind::kSucceeded;
  /// As a shell would give it; -1 if there is none.
  std::int32_t exit_code = -1;
  /// Such as "exited with status 3".
  std::string text;
  Time end = 0;
};

struct RunRecord {
  RunId id;
  NodeId node = 0;
  std::string node_name;
  DeviceSet devices = 0;
  Time start = 0;
  Scorecard scorecard;
  std::optional<RunResult> result;
};

/// The most runs that a message lists.
inline constexpr std::size_t kMostRunsListed = 10;

/// How an attempt ended. Nothing of it runs any more.
struct AttemptEnd {
  Attempt attempt;
  /// kQueued gives the job back.
  JobState state = JobState::kSucceeded;
  std::string message;
  std::int32_t exit_code = -1;
  Time end = 0;
  /// By task: the mean time of the instances that succeeded; kNever if none did.
  std::vector<Time> durations;
  /// The first, and the one that failed the job.
  std::vector<RunRecord> runs;
};

/// A policy in a form that can be sent and stored.
struct SerializedPolicy {
  std::string name;
  /// The content of the model files, by `--model` name.
  std::map<std::string, std::string> models;
  /// The policy service, if `ppo` asks one.
  std::string service;
  Time service_deadline = 0;

  friend bool operator==(const SerializedPolicy&, const SerializedPolicy&) = default;
};

// Local to global. Their times are by the local clock, which reads `summary.time` when they are sent.

/// Begins a session.
struct Join {
  Hello hello;
  /// The global store that it has served; empty if none.
  std::string federation;
  std::string executor;
  /// All that it has, ended ones too.
  std::vector<Attempt> attempts;
  Summary summary;
};

struct JobStart {
  Attempt attempt;
  Time time = 0;
};

struct Update {
  /// Of its lists, only `returned` counts.
  Report report;
  /// Each session hears of these anew.
  std::vector<JobStart> starts;
  std::vector<AttemptEnd> endings;
  /// The mean of what the nodes really use.
  Usage usage{};
  /// What keeps the cluster, or some of it, from taking work; empty if nothing does.
  std::string trouble = {};
  /// Why `usage` is only what instances ask for; empty if it is measured.
  std::string unmeasured = {};
};

struct LogStream {
  /// Of letters, digits and dots.
  std::string name;
  RunId run;
  std::int64_t bytes = 0;
};

struct JobAnswer {
  std::uint64_t question = 0;
  std::optional<Reason> reason;
  std::vector<RunRecord> runs;
  std::vector<LogStream> streams;
  std::string bytes;
};

using ToGlobal = std::variant<Join, Update, JobAnswer>;

// Global to local.

/// Answers a Join, and comes again when the policy changes.
struct Welcome {
  std::string federation;
  SerializedPolicy policy;
  Time lease = 0;
  /// To be dropped before the lease is renewed.
  std::vector<Attempt> stale;
};

/// An Assign.
struct Deliver {
  Attempt attempt;
  JobSpecPtr spec;
  Time max_wait = kDefaultMaxWait;
  /// How long ago it was first overtaken; kNever if it has not been.
  Time overtaken_for = kNever;
};

/// Stop what runs of it, and end it in this state.
struct Stop {
  Attempt attempt;
  JobState state = JobState::kCancelled;
};

/// Their endings are stored, or no longer matter.
struct Drop {
  std::vector<Attempt> attempts;
};

struct JobQuestion {
  enum class Kind : std::uint8_t { kExplain, kListLogs, kReadLog, kLast = kReadLog };

  std::uint64_t id = 0;
  Kind kind = Kind::kExplain;
  Attempt attempt;
  /// To read a log; for a list, how many streams to pass over.
  std::string stream;
  std::int64_t offset = 0;
};

/// Deliver and those that a replay has too count as commands.
using ToLocal = std::variant<Welcome, Deliver, Stop, Drop, JobQuestion, Recall, BacklogForecast, Evict, Scale,
                             QueueAllowances>;

}  // namespace fedsched
