// This handler cancels many jobs in one step, so that none of them starts in the room that another has left.
#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/document.hpp"
#include "common/parse/quantity.hpp"
#include "global/api/api_json.hpp"
#include "global/api/handlers.hpp"
#include "global/api/parameters.hpp"

namespace fedsched::handlers {
namespace {

struct Cancellation {
  std::vector<JobId> ids;
  JobFilter filter;
};

Cancellation read_cancellation(const HttpRequest& request) {
  const Document root = body_of(request, "the cancellation");
  root.allow_keys({"ids", "queue", "name", "user"});
  // A script's unset variable must not widen what is cancelled, so a key that is null or empty is an error.
  const std::vector<std::string> keys = root.keys();
  const auto word_at = [&](const char* key) {
    return std::ranges::count(keys, key) > 0 ? root.at(key).text() : std::string();
  };
  Cancellation cancellation{{}, {word_at("queue"), word_at("name"), word_at("user")}};
  for (const Document& id : root.items_at({"ids"})) {
    cancellation.ids.push_back(id.read([](const std::string& text) {
      return static_cast<JobId>(parse_count(text, 1, kLargestQueryNumber));
    }));
  }
  if (root.find("ids").has_value() != cancellation.filter.is_empty())
    throw InputError("name the jobs either by their ids, or by queue, name and user");
  return cancellation;
}

/// Such as "3-7,9".
std::string as_ranges(std::vector<JobId> ids) {
  std::ranges::sort(ids);
  std::vector<std::string> ranges;
  for (auto first = ids.begin(); first != ids.end();) {
    const auto gap = std::adjacent_find(first, ids.end(), [](JobId a, JobId b) { return b > a + 1; });
    const auto last = gap == ids.end() ? std::prev(gap) : gap;
    ranges.push_back(*first == *last ? std::to_string(*first) : fmt::format("{}-{}", *first, *last));
    first = std::next(last);
  }
  return join(ranges, ",");
}

}  // namespace

HttpResponse cancel_jobs(ApiCall& call) {
  constexpr std::size_t kMostListed = 10'000;
  Cancellation cancellation = read_cancellation(call.request);
  if (!cancellation.filter.queue.empty()) call.require_queue(cancellation.filter.queue, "cancel jobs of");
  std::vector<JobId>& ids = cancellation.ids;
  std::vector<JobRecord> listed;
  call.context.requests.call(CallKind::kChange, [&](LiveGlobalAgent& agent, Time now) {
    for (const JobId id : ids) {
      const std::optional<JobRecord> job = agent.find(id);
      if (!job) throw no_such_job(id);
      call.require_queue(job->queue, "cancel jobs of");
    }
    if (!cancellation.filter.is_empty()) {
      ids = agent.store().unfinished([&](const JobRecord& job) {
        return cancellation.filter.matches(job) && call.caller.has_queue(job.queue);
      });
    }
    for (const JobId id : ids) {
      agent.cancel(now, id);
      if (listed.size() < kMostListed) listed.push_back(agent.find(id).value_or(JobRecord()));
    }
  });
  call.audited = {{"jobs", as_ranges(ids)}};
  return {200, cancellation_json(ids.size(), listed)};
}

}  // namespace fedsched::handlers
