// This handler sums up usage by queue, user or cluster, for `fedsched usage`.
#include <nlohmann/json.hpp>

#include "common/base/text.hpp"
#include "common/parse/dates.hpp"
#include "global/api/handlers.hpp"
#include "global/api/parameters.hpp"

namespace fedsched::handlers {
namespace {

using UsageJson = nlohmann::ordered_json;

std::string UsageKey::* grouping_named(const std::string& by) {
  if (by == "queue") return &UsageKey::queue;
  if (by == "user") return &UsageKey::user;
  if (by == "cluster") return &UsageKey::cluster;
  throw InputError("by: " +
                   unknown_word("grouping", by.substr(0, kMaxNameBytes), {"queue", "user", "cluster"}));
}

Time moment_in_query(const HttpRequest& request, const std::string& key, Time if_absent) {
  try {
    return request.query.contains(key) ? parse_moment(request.query.at(key)) : if_absent;
  } catch (const InputError& problem) {
    throw InputError(key + ": " + problem.what());
  }
}

UsageJson with_figures(UsageJson row, const UsageTotals& sums) {
  const bool has_jobs = sums.jobs > 0;
  row.update(
      {{"core_hours", sums.spent.core_seconds / 3600},
       {"gpu_hours", sums.spent.gpu_seconds / 3600},
       {"cost", sums.spent.cost},
       {"jobs", sums.jobs},
       {"mean_wait", has_jobs ? UsageJson(sums.wait_seconds / static_cast<double>(sums.jobs)) : UsageJson()},
       {"max_wait", has_jobs ? UsageJson(sums.longest_wait) : UsageJson()},
       {"lost_core_hours", sums.lost.core_seconds / 3600},
       {"lost_gpu_hours", sums.lost.gpu_seconds / 3600}});
  return row;
}

}  // namespace

HttpResponse show_usage(ApiCall& call) {
  const HttpRequest& request = call.request;
  const std::string by = request.query.contains("by") ? request.query.at("by") : "queue";
  const auto group = grouping_named(by);
  Time from = moment_in_query(request, "from", 0);
  Time until = moment_in_query(request, "until", kNever);
  if (until <= from)
    throw InputError(
        "until must be later than from; the period ends before it, so for one day give the next");
  from -= from % kUsagePeriod;
  if (until != kNever) until += (kUsagePeriod - (until % kUsagePeriod)) % kUsagePeriod;

  const UsageTable table = call.context.requests.read(
      [&](const LiveGlobalAgent& agent, Time now) { return agent.usage(now, from, until); });
  const std::string only_queue = query_text(request, "queue");
  std::map<std::string, UsageTotals> groups;
  UsageTotals total;
  for (const auto& [key, sums] : table) {
    if (!only_queue.empty() && key.queue != only_queue) continue;
    groups[key.*group].add(sums);
    total.add(sums);
  }
  UsageJson rows = UsageJson::array();
  for (const auto& [name, sums] : groups) rows.push_back(with_figures({{by, name}}, sums));
  const UsageJson answer = {
      {"by", by},
      {"from", request.query.contains("from") ? UsageJson(format_moment(from)) : UsageJson()},
      {"until", until != kNever ? UsageJson(format_moment(until)) : UsageJson()},
      {"usage", rows},
      {"total", with_figures(UsageJson::object(), total)}};
  return {200, answer.dump(-1, ' ', false, UsageJson::error_handler_t::replace) + "\n"};
}

}  // namespace fedsched::handlers
