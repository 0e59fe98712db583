#include "global/api/api.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/random.hpp"
#include "common/base/text.hpp"
#include "common/parse/document.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {

// Embedded by the build.
std::string_view dashboard_page();
std::string_view dashboard_style();
std::string_view dashboard_script();
std::string_view chart_library();
std::string_view openapi_text();

namespace {

using Kind = RequestQueue::Call::Kind;

constexpr std::int64_t kLargestId = kMaxSeed;
constexpr std::size_t kMaxModelBytes = std::size_t{4} << 20;

struct Asset {
  std::string_view path;
  const char* type;
  std::string_view (*text)();
};

constexpr auto kAssets =
    std::to_array<Asset>({{"/", "text/html; charset=utf-8", dashboard_page},
                          {"/dashboard.css", "text/css", dashboard_style},
                          {"/dashboard.js", "text/javascript; charset=utf-8", dashboard_script},
                          {"/chart.js", "text/javascript; charset=utf-8", chart_library},
                          {"/openapi.json", "application/json", openapi_text}});

/// What each `*` stands for, if the path matches. The last one may span slashes, as a cluster's name can.
std::optional<std::vector<std::string>> match(std::string_view pattern, std::string_view path) {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos)
    return pattern == path ? std::optional(std::vector<std::string>()) : std::nullopt;
  if (!path.starts_with(pattern.substr(0, star))) return std::nullopt;
  const std::string_view rest = pattern.substr(star + 1);
  path.remove_prefix(star);
  const std::size_t end = rest.find('*') != std::string_view::npos
                              ? path.find('/')
                              : path.size() - std::min(path.size(), rest.size());
  if (end == 0 || end == std::string_view::npos) return std::nullopt;
  std::optional<std::vector<std::string>> parts = match(rest, path.substr(end));
  if (parts) parts->emplace(parts->begin(), path.substr(0, end));
  return parts;
}

/// In a time that does not tell how much of it is right.
bool is_same_secret(std::string_view given, std::string_view secret) {
  unsigned difference = given.size() == secret.size() ? 0 : 1;
  for (std::size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

std::string value_of(const std::map<std::string, std::string>& values, const std::string& key) {
  const auto found = values.find(key);
  return found != values.end() ? found->second : "";
}

std::int64_t number_in(const HttpRequest& request, const std::string& key, std::int64_t most,
                       std::int64_t if_absent) {
  try {
    return request.query.contains(key) ? parse_count(request.query.at(key), 0, most) : if_absent;
  } catch (const InputError& problem) {
    throw InputError(key + ": " + problem.what());
  }
}

JobId id_in(const std::string& text) {
  if (text.size() > 15 || text.find_first_not_of("0123456789") != std::string::npos)
    throw Rejection(Rejection::Kind::kUnknown, "there is no job " + quote(text));
  return std::stoull(text);
}

JobPage read_page(const LiveGlobalAgent& agent, const HttpRequest& request) {
  constexpr std::int64_t kLongestPage = 1000;
  std::optional<JobState> state;
  if (const std::string name = value_of(request.query, "state"); !name.empty()) {
    const auto* const found = std::ranges::find(kJobStateNames, name);
    if (found == kJobStateNames.end())
      throw InputError(unknown_word("state", name.substr(0, kMaxNameBytes),
                                    {kJobStateNames.begin(), kJobStateNames.end()}));
    state = static_cast<JobState>(found - kJobStateNames.begin());
  }
  const std::int64_t limit = number_in(request, "limit", kLongestPage, kLongestPage);
  JobPage page{agent.store().list(
      state, static_cast<JobId>(number_in(request, "before", kLargestId, kLargestId)), limit + 1)};
  page.has_more = std::ssize(page.jobs) > limit && limit > 0;
  page.jobs.resize(std::min(page.jobs.size(), static_cast<std::size_t>(limit)));
  return page;
}

int status_of(Rejection::Kind kind) {
  constexpr std::array kStatuses = {404, 422, 409, 429, 507, 503};
  return kStatuses.at(static_cast<std::size_t>(kind));
}

}  // namespace

std::optional<HttpResponse> Api::guard(const HttpRequest& request) const {
  if (request.method == "GET" &&
      (request.path == "/healthz" || std::ranges::count(kAssets, request.path, &Asset::path) > 0))
    return std::nullopt;
  constexpr std::string_view kScheme = "bearer ";
  const std::string given = value_of(request.headers, "authorization");
  if (lower_case(given).starts_with(kScheme) && is_same_secret(given.substr(kScheme.size()), token_))
    return std::nullopt;
  return error_response(
      401, "the token is missing or wrong; it is in the file `token` of the global agent's state folder");
}

HttpResponse Api::handle(const HttpRequest& request) const {
  try {
    return route(request);
  } catch (const Rejection& rejection) {
    return error_response(status_of(rejection.kind()), rejection.what());
  } catch (const InputError& problem) {
    return error_response(400, problem.what());
  } catch (const std::exception& problem) {
    return error_response(500, problem.what());
  }
}

HttpResponse Api::route(const HttpRequest& request) const {
  struct Route {
    std::string_view method;
    std::string_view pattern;
    HttpResponse (Api::*handler)(const HttpRequest&, const Parts&) const;
  };
  static constexpr auto kRoutes =
      std::to_array<Route>({{"GET", "/healthz", &Api::health},
                            {"GET", "/metrics", &Api::metrics},
                            {"GET", "/v1/status", &Api::status},
                            {"GET", "/v1/load", &Api::load},
                            {"GET", "/v1/jobs", &Api::list_jobs},
                            {"POST", "/v1/jobs", &Api::submit_job},
                            {"POST", "/v1/batches", &Api::submit_batch},
                            {"POST", "/v1/jobs/*/cancel", &Api::cancel_job},
                            {"GET", "/v1/jobs/*/explanation", &Api::explain_job},
                            {"GET", "/v1/jobs/*/logs", &Api::list_logs},
                            {"GET", "/v1/jobs/*/logs/*", &Api::read_log},
                            {"GET", "/v1/jobs/*", &Api::show_job},
                            {"GET", "/v1/clusters", &Api::list_clusters},
                            {"POST", "/v1/clusters/*/drain", &Api::set_mode<ClusterMode::kDraining>},
                            {"POST", "/v1/clusters/*/evict", &Api::set_mode<ClusterMode::kEvicted>},
                            {"POST", "/v1/clusters/*/resume", &Api::set_mode<ClusterMode::kActive>},
                            {"PUT", "/v1/models/*", &Api::put_model}});
  if (const auto* const asset = std::ranges::find(kAssets, request.path, &Asset::path);
      asset != kAssets.end() && request.method == "GET")
    return {200, std::string(asset->text()), asset->type};
  for (const Route& each : kRoutes) {
    if (const auto parts = each.method == request.method ? match(each.pattern, request.path) : std::nullopt)
      return (this->*each.handler)(request, *parts);
  }
  return error_response(404, fmt::format("there is no route {} {}; see /openapi.json",
                                         printable(request.method), quote(request.path)));
}

Overview Api::overview() const {
  return requests_.read([](const LiveGlobalAgent& agent, Time now) { return agent.overview(now); });
}

JobRecord Api::find_job(JobId id) const {
  const std::optional<JobRecord> job =
      requests_.read([&](const LiveGlobalAgent& agent, Time /*now*/) { return agent.store().find(id); });
  if (!job) throw Rejection(Rejection::Kind::kUnknown, fmt::format("there is no job {}", id));
  return *job;
}

JobAnswer Api::ask(const JobRecord& job, JobQuestion question) const {
  if (job.cluster.empty()) return {};
  question.attempt = {job.id, job.attempt};
  const auto promise = std::make_shared<std::promise<std::optional<JobAnswer>>>();
  std::future<std::optional<JobAnswer>> future = promise->get_future();
  requests_.call(Kind::kRead, [&](LiveGlobalAgent& agent, Time /*now*/) {
    agent.ask(job.cluster, question,
              [promise](std::optional<JobAnswer> answer) { promise->set_value(std::move(answer)); });
  });
  std::optional<JobAnswer> answer =
      future.wait_for(std::chrono::seconds(3)) == std::future_status::ready ? future.get() : std::nullopt;
  if (!answer)
    throw Rejection(Rejection::Kind::kUnavailable,
                    fmt::format("cluster {} is silent; try again once it is back", quote(job.cluster)));
  return std::move(*answer);
}

HttpResponse Api::health(const HttpRequest& /*request*/, const Parts& /*parts*/) const {
  requests_.call(Kind::kRead, [](const LiveGlobalAgent& /*agent*/, Time /*now*/) {});
  return writable_ ? HttpResponse{200, "{\"status\":\"ok\"}\n"}
                   : error_response(503, "the store cannot be written");
}

HttpResponse Api::metrics(const HttpRequest& /*request*/, const Parts& /*parts*/) const {
  return {200, metrics_text(overview()), "text/plain; version=0.0.4; charset=utf-8"};
}

HttpResponse Api::list_clusters(const HttpRequest& /*request*/, const Parts& /*parts*/) const {
  return {200, clusters_json(overview())};
}

HttpResponse Api::status(const HttpRequest& request, const Parts& /*parts*/) const {
  const auto [whole, page] = requests_.read([&](const LiveGlobalAgent& agent, Time now) {
    return std::pair(agent.overview(now), read_page(agent, request));
  });
  return {200, status_json(whole, page)};
}

HttpResponse Api::load(const HttpRequest& /*request*/, const Parts& /*parts*/) const {
  const auto [whole, history] = requests_.read(
      [](const LiveGlobalAgent& agent, Time now) { return std::pair(agent.overview(now), agent.history()); });
  return {200, load_json(whole, history)};
}

HttpResponse Api::list_jobs(const HttpRequest& request, const Parts& /*parts*/) const {
  const JobPage page =
      requests_.read([&](const LiveGlobalAgent& agent, Time /*now*/) { return read_page(agent, request); });
  return {200, page_json(page)};
}

HttpResponse Api::submit_job(const HttpRequest& request, const Parts& /*parts*/) const {
  if (request.body.size() > kMaxJobBytes)
    return error_response(413, "the job is larger than 1 MiB; put long scripts in files");
  return submit(request, {read_job_spec(Document::parse_json(request.body, "the job"))});
}

HttpResponse Api::submit_batch(const HttpRequest& request, const Parts& /*parts*/) const {
  constexpr std::size_t kLargestBatch = 10'000;
  const Document root = Document::parse_json(request.body, "the batch");
  root.allow_keys({"jobs"});
  const std::vector<Document> entries = root.at("jobs").items();
  if (entries.size() > kLargestBatch) return error_response(413, "a batch has at most 10,000 jobs; split it");
  std::vector<JobSpec> specs;
  try {
    for (const Document& entry : entries) specs.push_back(read_job_spec(entry));
  } catch (const InputError& problem) {
    throw InputError(fmt::format("job {} of {}", specs.size() + 1, problem.what()));
  }
  return submit(request, std::move(specs));
}

HttpResponse Api::submit(const HttpRequest& request, std::vector<JobSpec> specs) const {
  const std::string key = value_of(request.headers, "idempotency-key");
  if (key.size() > 4 * kMaxNameBytes) throw InputError("the idempotency key is too long");
  std::uint64_t digest = 0;
  for (std::size_t i = 0; i < specs.size() && !key.empty(); ++i) {
    JobSpec same = specs[i];
    same.submitted_from.clear();  // a repeat may come from another folder
    digest = derive_seed(digest, format_job_spec(same));
  }
  Receipt receipt;
  requests_.call(Kind::kSubmission, [&](LiveGlobalAgent& agent, Time now) {
    receipt = agent.submit(now, std::move(specs), key, digest);
  });
  return {201, receipt_json(receipt)};
}

HttpResponse Api::show_job(const HttpRequest& /*request*/, const Parts& parts) const {
  return {200, job_json(find_job(id_in(parts[0])))};
}

HttpResponse Api::cancel_job(const HttpRequest& request, const Parts& parts) const {
  requests_.call(Kind::kChange,
                 [id = id_in(parts[0])](LiveGlobalAgent& agent, Time now) { agent.cancel(now, id); });
  return show_job(request, parts);
}

HttpResponse Api::explain_job(const HttpRequest& /*request*/, const Parts& parts) const {
  const JobId id = find_job(id_in(parts[0])).id;
  Explanation result =
      requests_.read([&](LiveGlobalAgent& agent, Time now) { return agent.explain(now, id); });
  if (!has_ended(result.job.state) && !result.reason) {
    JobAnswer answer = ask(result.job, {});
    result.reason = std::move(answer.reason);
    result.runs = std::move(answer.runs);
  }
  return {200, explanation_json(result)};
}

HttpResponse Api::list_logs(const HttpRequest& request, const Parts& parts) const {
  const JobRecord job = find_job(id_in(parts[0]));
  const JobSpecPtr spec =
      requests_.read([&](const LiveGlobalAgent& agent, Time /*now*/) { return agent.store().spec(job.id); });
  const std::int64_t skip = number_in(request, "skip", kLargestId, 0);
  return {200, streams_json(job, *spec, ask(job, {0, JobQuestion::Kind::kListLogs, {}, {}, skip}).streams)};
}

HttpResponse Api::read_log(const HttpRequest& request, const Parts& parts) const {
  return {200,
          ask(find_job(id_in(parts[0])),
              {0, JobQuestion::Kind::kReadLog, {}, parts[1], number_in(request, "offset", kLargestId, 0)})
              .bytes,
          "application/octet-stream"};
}

template <ClusterMode Mode>
HttpResponse Api::set_mode(const HttpRequest& request, const Parts& parts) const {
  requests_.call(Kind::kChange,
                 [&](LiveGlobalAgent& agent, Time /*now*/) { agent.set_mode(parts[0], Mode); });
  return list_clusters(request, parts);
}

HttpResponse Api::put_model(const HttpRequest& request, const Parts& parts) const {
  if (request.body.size() > kMaxModelBytes) return error_response(413, "a model has at most 4 MiB");
  requests_.call(Kind::kChange, [&](LiveGlobalAgent& agent, Time now) {
    std::vector<Hello> clusters;
    for (const ClusterOverview& cluster : agent.overview(now).clusters)
      clusters.push_back(cluster.record.hello);
    agent.set_policy(load_model_(agent.policy(), parts[0], request.body, clusters));
  });
  return {200, "{}\n"};
}

}  // namespace fedsched
