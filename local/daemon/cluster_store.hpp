#pragma once

#include <functional>

#include "common/model/live_messages.hpp"
#include "common/storage/database.hpp"

namespace fedsched {

extern const Schema kClusterSchema;

/// What a local agent must not forget: the attempts that it has, and each run of theirs. It refers to the
/// database.
class ClusterStore {
 public:
  struct Stored {
    Deliver order;
    Time received = 0;
    /// Once it is being stopped: how it will end.
    std::optional<AttemptEnd> verdict;
    /// By task, then by try.
    std::vector<RunRecord> runs;
  };

  explicit ClusterStore(Database& database) : database_(database) {}

  void add(const Deliver& delivery, Time received);
  void set_verdict(const AttemptEnd& verdict);
  void save(const RunRecord& run);
  void remove(const Attempt& attempt);
  [[nodiscard]] std::vector<Stored> load() const;

  /// For single values.
  [[nodiscard]] Database& database() const { return database_; }

 private:
  Database& database_;
};

}  // namespace fedsched
