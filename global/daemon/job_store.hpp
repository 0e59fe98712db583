#pragma once

#include <array>
#include <functional>
#include <map>

#include "common/model/live_messages.hpp"
#include "common/storage/database.hpp"

namespace fedsched {

extern const Schema kJobSchema;

struct JobRecord {
  JobId id = 0;
  std::string name;
  std::string queue;
  std::int32_t priority = 0;
  JobState state = JobState::kQueued;
  /// Empty while it is at none.
  std::string cluster = {};
  /// The latest.
  std::uint64_t attempt = 0;
  /// How many of its attempts have started.
  std::int32_t starts = 0;
  /// 0 for what has not happened.
  Time submitted = 0;
  Time started = 0;
  Time ended = 0;
  /// Its cluster has been told to, or will be.
  bool cancelling = false;
  std::int32_t exit_code = -1;
  std::string message = {};
};

/// What is too large to list.
struct JobDetails {
  /// How its cluster was chosen.
  Scorecard scorecard;
  std::optional<AttemptEnd> ending;
};

enum class ClusterMode : std::uint8_t { kActive, kDraining, kEvicted };

struct ClusterRecord {
  Hello hello;
  std::string executor;
  /// Of its latest session.
  std::string origin;
  std::uint64_t session = 0;
  Time lease = 0;
  ClusterMode mode = ClusterMode::kActive;
};

/// One submission's jobs, whose ids are consecutive.
struct Receipt {
  JobId first = 0;
  std::size_t count = 0;
  /// Of the request, to tell a repeat from another use of its key.
  std::uint64_t digest = 0;
};

/// By JobState.
using JobCounts = std::array<std::int64_t, kJobStateNames.size()>;

/// A live federation's jobs and clusters. It refers to the database, and leaves committing to its owner.
class JobStore {
 public:
  explicit JobStore(Database& database) : database_(database) {}

  /// 0 if there is no job.
  [[nodiscard]] JobId last_id() const;
  void add(const JobRecord& job, const JobSpecPtr& spec);
  void update(const JobRecord& job);
  void set_details(JobId id, const JobDetails& details);

  [[nodiscard]] std::optional<JobRecord> find(JobId id) const;
  // These two need a job that exists.
  [[nodiscard]] JobSpecPtr spec(JobId id) const;
  [[nodiscard]] JobDetails details(JobId id) const;
  /// The latest `limit` with an id below `before`, newest first.
  [[nodiscard]] std::vector<JobRecord> list(std::optional<JobState> state, JobId before,
                                            std::int64_t limit) const;
  /// Oldest first.
  void for_each(JobState state, const std::function<void(const JobRecord&)>& visit) const;

  [[nodiscard]] std::optional<Receipt> find_receipt(const std::string& key) const;
  void add_receipt(const std::string& key, const Receipt& receipt);

  /// By queue.
  [[nodiscard]] std::map<std::string, JobCounts> counts() const;
  void set_counts(const std::string& queue, const JobCounts& counts);

  /// By ClusterId.
  [[nodiscard]] std::vector<ClusterRecord> clusters() const;
  void set_cluster(ClusterId id, const ClusterRecord& cluster);

  /// The mean of the last two runs of a task of that name: in a job of that name or, if there was none, in
  /// any.
  [[nodiscard]] std::optional<Time> estimate(const std::string& job, const std::string& task) const;
  void note_duration(const std::string& job, const std::string& task, Time duration);

 private:
  Database& database_;
};

}  // namespace fedsched
