#include "local/daemon/question_responder.hpp"

namespace fedsched {

namespace {

std::vector<Attempt> attempts_in(const JobQuestion& question) {
  std::vector<Attempt> attempts = question.more_attempts;
  attempts.insert(attempts.begin(), question.attempt);
  return attempts;
}

}  // namespace

void QuestionResponder::add(Time now, const JobQuestion& question) {
  constexpr Time kLongestWait = 3 * kSecond / 2;
  if (question.kind == JobQuestion::Kind::kListLogs && question.offset == 0) {
    for (const Attempt& attempt : attempts_in(question)) executor_.fetch_logs(attempt);
  }
  open_.push_back({question, now + kLongestWait});
}

std::vector<JobAnswer> QuestionResponder::take_answers(Time now) {
  std::vector<JobAnswer> answers;
  std::erase_if(open_, [&](const OpenQuestion& entry) {
    if (entry.question.kind == JobQuestion::Kind::kListLogs && now < entry.deadline &&
        std::ranges::any_of(
            attempts_in(entry.question),
            [&](const Attempt& each) { return executor_.is_fetching_logs(each); }))
      return false;
    answers.push_back(answer(now, entry.question));
    return true;
  });
  return answers;
}

void QuestionResponder::list_logs(const JobQuestion& question, JobAnswer& answer) const {
  for (const Attempt& attempt : attempts_in(question)) {
    if (std::ssize(answer.streams) >= kLogPage) return;
    const LogPage page = executor_.logs(attempt, question.offset - answer.skipped);
    answer.skipped += page.skipped;
    answer.streams.insert(answer.streams.end(), page.streams.begin(), page.streams.end());
  }
}

JobAnswer QuestionResponder::answer(Time now, const JobQuestion& question) const {
  JobAnswer result;
  result.question = question.id;
  switch (question.kind) {
    case JobQuestion::Kind::kListLogs:
      list_logs(question, result);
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
