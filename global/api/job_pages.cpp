#include "global/api/job_pages.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "global/api/parameters.hpp"

namespace fedsched {
namespace {

JobSearch search_of(const HttpRequest& request) {
  JobSearch search{std::nullopt,
                   {query_text(request, "queue"), query_text(request, "name"), query_text(request, "user")},
                   query_text(request, "q")};
  if (const std::string name = query_text(request, "state"); !name.empty()) {
    const auto* const found = std::ranges::find(kJobStateNames, name);
    if (found == kJobStateNames.end())
      throw InputError(unknown_word("state", name.substr(0, kMaxNameBytes),
                                    {kJobStateNames.begin(), kJobStateNames.end()}));
    search.state = static_cast<JobState>(found - kJobStateNames.begin());
  }
  return search;
}

}  // namespace

// Only the state has an index. Any other search reads the jobs in steps, so that scheduling goes on between
// them.
JobPage read_page(const ApiCall& call) {
  constexpr std::int64_t kLongestPage = 1000;
  constexpr JobId kIdsInAStep = 10'000;
  JobSearch search = search_of(call.request);
  const bool scans = !search.filter.is_empty() || !search.text.empty();
  const std::int64_t limit = query_number(call.request, "limit", kLongestPage, kLongestPage);
  auto before =
      static_cast<JobId>(query_number(call.request, "before", kLargestQueryNumber, kLargestQueryNumber));
  JobPage page;
  for (; before > 0 && limit > 0 && std::ssize(page.jobs) <= limit; before = search.lowest_id) {
    call.context.requests.call(
        RequestQueue::Call::Kind::kRead, [&](const LiveGlobalAgent& agent, Time /*now*/) {
          const std::vector<JobRecord> next = agent.store().list({}, before, 1);  // ids may have wide gaps
          before = next.empty() ? 0 : next.front().id + 1;
          search.lowest_id = scans ? before - std::min(before, kIdsInAStep) : 0;
          for (const JobRecord& job : agent.store().list(search, before, limit + 1 - std::ssize(page.jobs)))
            page.jobs.push_back(agent.with_open_attempts(job));
        });
  }
  page.has_more = std::ssize(page.jobs) > limit;
  if (page.has_more) page.jobs.pop_back();
  return page;
}

}  // namespace fedsched
