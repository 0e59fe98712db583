#include "local/daemon/question_responder.hpp"

namespace fedsched {

void QuestionResponder::add(Time now, const JobQuestion& question) {
  constexpr Time kLongestWait = 3 * kSecond / 2;
  if (question.kind == JobQuestion::Kind::kListLogs && question.offset == 0)
    executor_.fetch_logs(question.attempt);
  open_.push_back({question, now + kLongestWait});
}

std::vector<JobAnswer> QuestionResponder::take_answers(Time now) {
  std::vector<JobAnswer> answers;
  std::erase_if(open_, [&](const OpenQuestion& entry) {
    if (entry.question.kind == JobQuestion::Kind::kListLogs && now < entry.deadline &&
        executor_.is_fetching_logs(entry.question.attempt))
      return false;
    answers.push_back(answer(now, entry.question));
    return true;
  });
  return answers;
}

JobAnswer QuestionResponder::answer(Time now, const JobQuestion& question) const {
  JobAnswer result;
  result.question = question.id;
  switch (question.kind) {
    case JobQuestion::Kind::kListLogs:
      result.streams = executor_.logs(question.attempt, question.offset);
      break;
    case JobQuestion::Kind::kReadLog:
      result.bytes = executor_.read_log(question.attempt, question.stream, question.offset);
      break;
    case JobQuestion::Kind::kExplain:
      if (const JobProgress* const job = jobs_.attempts().find(question.attempt)) {
        result.reason = jobs_.explain(now, *job);
        result.runs = job->listed_runs();
      }
      break;
  }
  return result;
}

}  // namespace fedsched
