#include "global/api/parameters.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

std::string value_of(const std::map<std::string, std::string>& values, const std::string& key) {
  const auto found = values.find(key);
  return found != values.end() ? found->second : "";
}

}  // namespace

std::string header_of(const HttpRequest& request, const std::string& name) {
  return value_of(request.headers, name);
}

Document body_of(const HttpRequest& request, const std::string& name) {
  constexpr std::size_t kMostValues = 1'000'000;
  return Document::parse_json(request.body, name, kMostValues);
}

std::string query_text(const HttpRequest& request, const std::string& key) {
  return value_of(request.query, key);
}

std::int64_t query_number(const HttpRequest& request, const std::string& key, std::int64_t most,
                          std::int64_t if_absent) {
  try {
    return request.query.contains(key) ? parse_count(request.query.at(key), 0, most) : if_absent;
  } catch (const InputError& problem) {
    throw InputError(key + ": " + problem.what());
  }
}

bool wants_forecast(const HttpRequest& request, bool usual) {
  const auto found = request.query.find("forecast");
  return found != request.query.end() ? parse_switch(found->second) : usual;
}

JobId job_id_of(const HttpRequest& request) {
  const std::string& text = request.path_parameters.at(0);
  if (text.size() > 15 || text.find_first_not_of("0123456789") != std::string::npos)
    throw Rejection(Rejection::Kind::kUnknown, "there is no job " + quote(text));
  return std::stoull(text);
}

JobPage read_page(const LiveGlobalAgent& agent, const HttpRequest& request) {
  constexpr std::int64_t kLongestPage = 1000;
  std::optional<JobState> state;
  if (const std::string name = query_text(request, "state"); !name.empty()) {
    const auto* const found = std::ranges::find(kJobStateNames, name);
    if (found == kJobStateNames.end())
      throw InputError(unknown_word("state", name.substr(0, kMaxNameBytes),
                                    {kJobStateNames.begin(), kJobStateNames.end()}));
    state = static_cast<JobState>(found - kJobStateNames.begin());
  }
  const std::int64_t limit = query_number(request, "limit", kLongestPage, kLongestPage);
  JobPage page{agent.store().list(
      {state,
       {query_text(request, "queue"), query_text(request, "name"), query_text(request, "user")},
       query_text(request, "q")},
      static_cast<JobId>(query_number(request, "before", kLargestQueryNumber, kLargestQueryNumber)),
      limit + 1)};
  page.has_more = std::ssize(page.jobs) > limit && limit > 0;
  page.jobs.resize(std::min(page.jobs.size(), static_cast<std::size_t>(limit)));
  for (JobRecord& job : page.jobs) job = agent.with_open_attempts(job);
  return page;
}

}  // namespace fedsched
