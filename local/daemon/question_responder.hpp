#pragma once

#include "local/daemon/cluster_jobs.hpp"

namespace fedsched {

/// A QuestionResponder answers the global agent's JobQuestions, which stand behind `fedsched explain` and
/// `fedsched logs`. It holds a question back briefly while the executor fetches logs from elsewhere, so that
/// the loop never waits for them. Only the local daemon's loop thread may call it.
class QuestionResponder {
 public:
  /// Both arguments must outlive this object.
  QuestionResponder(const ClusterJobs& jobs, Executor& executor) : jobs_(jobs), executor_(executor) {}

  void add(Time now, const JobQuestion& question);
  /// Answers the questions that need wait no longer, oldest first.
  std::vector<JobAnswer> take_answers(Time now);
  /// Forgets the open questions, whose session is over.
  void clear() { open_.clear(); }

 private:
  struct OpenQuestion {
    JobQuestion question;
    /// When it is answered even if logs are still being fetched.
    Time deadline = 0;
  };

  void list_logs(const JobQuestion& question, JobAnswer& answer) const;
  [[nodiscard]] JobAnswer answer(Time now, const JobQuestion& question) const;

  const ClusterJobs& jobs_;
  Executor& executor_;
  std::vector<OpenQuestion> open_;
};

}  // namespace fedsched
