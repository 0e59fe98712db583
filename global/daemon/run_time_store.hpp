#pragma once

#include <functional>

#include "common/storage/database.hpp"
#include "global/prediction/task_traits.hpp"

namespace fedsched {

/// A RunTimeStore keeps the latest PastRuns in the job store, so that the predictor survives a restart. The
/// database must outlive it.
class RunTimeStore {
 public:
  explicit RunTimeStore(Database& database) : database_(database) {}

  void add(const PastRun& run);
  /// Visits the runs, oldest first.
  void for_each(const std::function<void(const PastRun&)>& visit) const;

 private:
  Database& database_;
};

}  // namespace fedsched
