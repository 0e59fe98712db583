#pragma once

#include <atomic>

#include "global/api/api_json.hpp"
#include "global/daemon/request_queue.hpp"
#include "transport/http/server.hpp"

namespace fedsched {

/// The policy with this model under that name. Throws InputError unless it would work on these clusters.
using ModelLoader =
    std::function<SerializedPolicy(SerializedPolicy policy, const std::string& name, const std::string& model,
                                   const std::vector<Hello>& clusters)>;

/// The global agent's HTTP API and dashboard. Any thread may call it.
class Api {
 public:
  /// `requests` must outlive it.
  Api(RequestQueue& requests, std::string token, ModelLoader load_model)
      : requests_(requests), token_(std::move(token)), load_model_(std::move(load_model)) {}

  /// Only what is the same for every federation, and its health, is open without the token.
  [[nodiscard]] std::optional<HttpResponse> guard(const HttpRequest& request) const;
  [[nodiscard]] HttpResponse handle(const HttpRequest& request) const;

  void set_writable(bool writable) { writable_ = writable; }

 private:
  /// The parts of a path that a route's `*` stands for.
  using Parts = std::vector<std::string>;

  [[nodiscard]] HttpResponse route(const HttpRequest& request) const;

  [[nodiscard]] HttpResponse health(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse metrics(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse status(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse load(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse list_jobs(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse submit_job(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse submit_batch(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse show_job(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse cancel_job(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse explain_job(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse list_logs(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse read_log(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse list_clusters(const HttpRequest& request, const Parts& parts) const;
  template <ClusterMode Mode>
  [[nodiscard]] HttpResponse set_mode(const HttpRequest& request, const Parts& parts) const;
  [[nodiscard]] HttpResponse put_model(const HttpRequest& request, const Parts& parts) const;

  [[nodiscard]] HttpResponse submit(const HttpRequest& request, std::vector<JobSpec> specs) const;
  [[nodiscard]] Overview overview() const;
  [[nodiscard]] JobRecord find_job(JobId id) const;
  /// An empty answer for a job at no cluster. Throws Rejection if its cluster is silent.
  [[nodiscard]] JobAnswer ask(const JobRecord& job, JobQuestion question) const;

  RequestQueue& requests_;
  std::string token_;
  ModelLoader load_model_;
  std::atomic<bool> writable_ = true;
};

}  // namespace fedsched
