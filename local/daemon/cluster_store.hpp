#pragma once

#include <functional>

#include "common/model/live_messages.hpp"
#include "common/storage/database.hpp"

namespace fedsched {

extern const Schema kClusterSchema;

/// A ClusterStore holds a local agent's attempts and their runs in its Database, so that a restarted agent
/// finds its work again. The database must outlive it, and the database's owner commits.
class ClusterStore {
 public:
  /// Everything that is stored of one attempt.
  struct Stored {
    /// The message that brought the attempt.
    Deliver order;
    Time received = 0;
    /// How the attempt will end. It is set once the attempt is being stopped.
    std::optional<AttemptEnd> verdict;
    /// Sorted by task, then by try.
    std::vector<RunRecord> runs;
  };

  explicit ClusterStore(Database& database) : database_(database) {}

  void add(const Deliver& delivery, Time received);
  void set_verdict(const AttemptEnd& verdict);
  void save(const RunRecord& run);
  /// Deletes the attempt with its runs.
  void remove(const Attempt& attempt);
  [[nodiscard]] std::vector<Stored> load() const;

  /// For the single values of `Database::get` and `Database::put`.
  [[nodiscard]] Database& database() const { return database_; }

 private:
  Database& database_;
};

}  // namespace fedsched
