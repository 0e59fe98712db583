#pragma once

#include <future>
#include <string>

#include "global/api/context.hpp"
#include "global/hub/job_writer.hpp"

namespace fedsched::hub {

/// A WaitReporter turns the reasons why jobs wait, and their expected starts, into Events. A forecast replays
/// the future, so it makes one at a time, on a thread of its own, and rests in between.
class WaitReporter {
 public:
  /// The context and the writer must outlive it.
  WaitReporter(const ApiContext& context, JobWriter& writer) : context_(context), writer_(writer) {}

  /// Reports the last answer if that has come, and asks about the job that has been due for longest.
  void advance(Time now, std::map<std::string, ManagedJob>& jobs);

 private:
  void report(Time now, ManagedJob& job, const Explanation& explanation);

  const ApiContext& context_;
  JobWriter& writer_;
  std::future<std::optional<Explanation>> answer_;
  /// The UID of the Job that was last asked about, and when.
  std::string asked_uid_;
  Time asked_at_ = 0;
  Time rest_until_ = 0;
};

}  // namespace fedsched::hub
