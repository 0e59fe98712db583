#include "global/hub/wait_reporter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/parse/dates.hpp"
#include "global/api/job_explanation.hpp"

namespace fedsched::hub {

void WaitReporter::advance(Time now, std::map<std::string, ManagedJob>& jobs) {
  if (answer_.valid()) {
    if (answer_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    const std::optional<Explanation> explanation = answer_.get();
    if (const auto asked = jobs.find(asked_uid_); explanation && asked != jobs.end())
      report(now, asked->second, *explanation);
    rest_until_ = now + (2 * (now - asked_at_));
  }
  if (now < rest_until_) return;

  ManagedJob* next = nullptr;
  for (auto& [uid, job] : jobs) {
    if (job.record.id == 0 || has_ended(job.record.state) || job.record.suspended || job.explain_at > now)
      continue;
    // Jobs that are queued go first, since a running one seldom has anything to report.
    const auto turn = [](const ManagedJob& each) { return std::pair(each.record.state, each.explain_at); };
    if (next == nullptr || turn(job) < turn(*next)) next = &job;
  }
  if (next == nullptr) return;
  next->explain_pause = std::clamp(2 * next->explain_pause, 2 * kSecond, 300 * kSecond);
  next->explain_at = now + next->explain_pause;
  asked_uid_ = next->uid;
  asked_at_ = now;
  answer_ = std::async(std::launch::async, [this, id = next->record.id]() -> std::optional<Explanation> {
    try {
      return explanation_of(context_, id, /*with_forecast=*/true);
    } catch (const std::runtime_error&) {
      return std::nullopt;  // as when its cluster is silent; it is asked about again
    }
  });
}

void WaitReporter::report(Time now, ManagedJob& job, const Explanation& explanation) {
  using EventType = JobWriter::EventType;
  if (const std::optional<Reason>& reason = explanation.reason;
      reason && reason->rule != wait_code::kTransit) {
    const bool is_trouble = reason->rule == wait_code::kCluster || reason->rule == wait_code::kOutage;
    // The figures in a reason's text change all the time, so only its rule and its words count as news.
    std::string gist = reason->rule + reason->text;
    std::erase_if(gist, [](char c) { return c == '.' || (c >= '0' && c <= '9'); });
    if (std::exchange(job.last_reason, gist) != gist)
      writer_.add_event(job, is_trouble ? EventType::kWarning : EventType::kNormal, "Waiting",
                        fmt::format("{}: {}", reason->rule, reason->text));
  }

  const StartForecast& forecast = explanation.forecast;
  if (forecast.likely == kNever || explanation.job.state != JobState::kQueued) return;
  const Time slack = std::max((forecast.likely - now) / 4, 60 * kSecond);
  if (job.last_forecast != kNever && std::abs(forecast.likely - job.last_forecast) < slack) return;
  job.last_forecast = forecast.likely;
  writer_.add_event(
      job, EventType::kNormal, "ExpectedStart",
      fmt::format("it is likely to start at {}{}", format_moment(forecast.likely),
                  forecast.bound == kNever ? "" : ", and at 90% by " + format_moment(forecast.bound)));
}

}  // namespace fedsched::hub
