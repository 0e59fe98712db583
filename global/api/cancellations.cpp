// This handler cancels many jobs in one step, so that none of them starts in the room that another has left.
#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.hpp"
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

}  // namespace

HttpResponse cancel_jobs(const ApiContext& context, const HttpRequest& request) {
  constexpr std::size_t kMostListed = 10'000;
  Cancellation cancellation = read_cancellation(request);
  std::vector<JobId>& ids = cancellation.ids;
  std::vector<JobRecord> listed;
  context.requests.call(CallKind::kChange, [&](LiveGlobalAgent& agent, Time now) {
    for (const JobId id : ids) {
      if (!agent.find(id)) throw Rejection(Rejection::Kind::kUnknown, fmt::format("there is no job {}", id));
    }
    if (!cancellation.filter.is_empty()) ids = agent.store().unfinished(cancellation.filter);
    for (const JobId id : ids) {
      agent.cancel(now, id);
      if (listed.size() < kMostListed) listed.push_back(agent.find(id).value_or(JobRecord()));
    }
  });
  return {200, cancellation_json(ids.size(), listed)};
}

}  // namespace fedsched::handlers
