// A JobStore holds the global agent's jobs and clusters in its Database, so that a restart loses none. All
// SQL for the tables of `global.db` is behind this interface, the stores that it owns, and QueuePeaks.
#pragma once

#include <array>
#include <functional>
#include <map>

#include "common/model/live_messages.hpp"
#include "common/storage/database.hpp"
#include "global/daemon/attempt_store.hpp"
#include "global/daemon/run_time_store.hpp"
#include "global/usage/usage_store.hpp"

namespace fedsched {

extern const Schema kJobSchema;

/// A JobRecord is a job's state, as `fedsched` lists it.
struct JobRecord {
  JobId id = 0;
  std::string name;
  std::string queue;
  std::int32_t priority = 0;
  JobState state = JobState::kQueued;
  /// Empty while the job is at no cluster. For a split job, all that have had a piece, joined by `|`.
  std::string cluster = {};
  /// The number of the job's latest attempt.
  std::uint64_t attempt = 0;
  /// How many of its attempts have started.
  std::int32_t starts = 0;
  /// These three times are 0 for what has not happened.
  Time submitted = 0;
  Time started = 0;
  Time ended = 0;
  /// The job's cluster has been told to cancel it, or will be.
  bool cancelling = false;
  std::int32_t exit_code = -1;
  std::string message = {};
  std::string user = {};
  /// It has failed, and the rest of its attempts are being stopped.
  bool failing = false;
  /// How many instances it has, and how many of them have succeeded, or failed for good. The store counts
  /// only those of closed attempts, and none as running.
  std::int64_t instances = 0;
  std::int64_t succeeded = 0;
  std::int64_t failed = 0;
  std::int64_t running = 0;
  /// It is held back, and its attempts are stopped, until it is resumed.
  bool suspended = false;

  friend bool operator==(const JobRecord&, const JobRecord&) = default;
};

/// JobDetails are the parts of a job's state that are too large to read for every job in a list.
struct JobDetails {
  /// How the job's cluster was chosen.
  Scorecard scorecard;
  /// The results of its closed attempts, as one.
  std::optional<AttemptEnd> ending;
};

enum class ClusterMode : std::uint8_t { kActive, kDraining, kEvicted };

/// A ClusterRecord is what the global agent remembers of a cluster that has joined.
struct ClusterRecord {
  Hello hello;
  std::string executor;
  /// `origin` names the cluster's store, and `session` is the latest session with it.
  std::string origin;
  std::uint64_t session = 0;
  Time lease = 0;
  ClusterMode mode = ClusterMode::kActive;
  /// When it was last heard, if its latest session has been closed.
  Time silent_since = kNever;
};

/// A JobFilter selects jobs. An empty field matches every job.
struct JobFilter {
  std::string queue;
  std::string name;
  std::string user;

  [[nodiscard]] bool is_empty() const { return queue.empty() && name.empty() && user.empty(); }
  [[nodiscard]] bool matches(const JobRecord& job) const {
    return (queue.empty() || queue == job.queue) && (name.empty() || name == job.name) &&
           (user.empty() || user == job.user);
  }
};

/// A JobSearch selects jobs for a list.
struct JobSearch {
  static constexpr std::size_t kMostWords = 4;

  std::optional<JobState> state = std::nullopt;
  JobFilter filter = {};
  /// Each of its first words must be a job's id, or a part of its name, user or queue. The case of ASCII
  /// letters does not matter.
  std::string text = {};
  JobId lowest_id = 0;
};

/// A Receipt records the jobs of one submission, whose ids are consecutive, under its idempotency key.
struct Receipt {
  JobId first = 0;
  std::size_t count = 0;
  /// A hash of the request, which tells a repeat from another use of the same key.
  std::uint64_t digest = 0;
};

/// Numbers of jobs, indexed by JobState.
using JobCounts = std::array<std::int64_t, kJobStateNames.size()>;

/// The database must outlive the JobStore, and the database's owner commits.
class JobStore {
 public:
  explicit JobStore(Database& database)
      : database_(database), attempts_(database), run_times_(database), usage_(database) {}

  [[nodiscard]] AttemptStore& attempts() { return attempts_; }
  [[nodiscard]] const AttemptStore& attempts() const { return attempts_; }
  [[nodiscard]] RunTimeStore& run_times() { return run_times_; }
  [[nodiscard]] UsageStore& usage() { return usage_; }
  [[nodiscard]] const UsageStore& usage() const { return usage_; }

  /// The highest id that a job has had; 0 if there was none.
  [[nodiscard]] JobId last_id() const;
  void add(const JobRecord& job, const JobSpecPtr& spec);
  void update(const JobRecord& job);
  void set_details(JobId id, const JobDetails& details);

  [[nodiscard]] std::optional<JobRecord> find(JobId id) const;
  // These two need a job that exists.
  [[nodiscard]] JobSpecPtr spec(JobId id) const;
  [[nodiscard]] JobDetails details(JobId id) const;
  /// The latest `limit` jobs with an id below `before`, newest first.
  [[nodiscard]] std::vector<JobRecord> list(const JobSearch& search, JobId before, std::int64_t limit) const;
  /// Visits the jobs in that state, oldest first.
  void for_each(JobState state, const std::function<void(const JobRecord&)>& visit) const;

  /// The ids of the unfinished jobs that match, ascending.
  [[nodiscard]] std::vector<JobId> unfinished(const std::function<bool(const JobRecord&)>& matches) const;

  /// Looks at a few thousand jobs with ids above `after`, and deletes those that ended before that time.
  /// Their usage, their queues' counts and their receipts stay. Returns how many it has deleted, and moves
  /// `after` on; to 0 once no job is left to look at.
  std::int64_t prune(Time ended_before, JobId& after);

  [[nodiscard]] std::optional<Receipt> find_receipt(const std::string& key) const;
  /// The unfinished jobs whose idempotency keys begin with `prefix`, by the rest of the key.
  [[nodiscard]] std::map<std::string, JobId> unfinished_under(const std::string& prefix) const;
  void add_receipt(const std::string& key, const Receipt& receipt);

  /// The counts of each queue, by its name.
  [[nodiscard]] std::map<std::string, JobCounts> counts() const;
  void set_counts(const std::string& queue, const JobCounts& counts);

  /// All clusters, indexed by ClusterId.
  [[nodiscard]] std::vector<ClusterRecord> clusters() const;
  void set_cluster(ClusterId id, const ClusterRecord& cluster);
  /// The clusters after it move down by one id. Only the number of its last session is kept.
  void remove_cluster(ClusterId id, const ClusterRecord& cluster);
  /// That number, by the removed cluster's `origin`; 0 if there is none.
  [[nodiscard]] std::uint64_t last_session_of_removed(const std::string& origin) const;

 private:
  Database& database_;
  AttemptStore attempts_;
  RunTimeStore run_times_;
  UsageStore usage_;
};

}  // namespace fedsched
