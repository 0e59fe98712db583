#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "common/model/job.hpp"

namespace fedsched {

/// A RunTimePredictor expects a job to run for the mean of its user's last two run times, as EASY++ does. It
/// hears of a run time only once the job has ended.
class RunTimePredictor {
 public:
  void note_end(const Job& job, Time run_time) {
    if (job.user.empty()) return;
    LastTwo& times = by_user_.try_emplace(job.user, LastTwo{run_time, run_time}).first->second;
    times = {times.last, run_time};
  }

  /// Returns a time for each task, or nothing if no job of this user has ended.
  [[nodiscard]] std::vector<Time> predict(const Job& job) const {
    const auto found = by_user_.find(job.user);
    if (found == by_user_.end()) return {};
    std::vector<Time> times(job.tasks.size(), (found->second.before_last + found->second.last) / 2);
    return times;
  }

 private:
  struct LastTwo {
    Time before_last;
    Time last;
  };
  std::unordered_map<std::string, LastTwo> by_user_;
};

}  // namespace fedsched
