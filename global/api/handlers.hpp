// These are the handlers of the routes in routes.cpp, one source file for each resource. They run on the HTTP
// server's threads. A handler throws InputError for status 400, or a Rejection for the status of its kind;
// any other exception is a 500.
#pragma once

#include "global/api/context.hpp"
#include "transport/http/server.hpp"

namespace fedsched::handlers {

using CallKind = RequestQueue::Call::Kind;

// status.cpp: the federation as a whole.
HttpResponse show_health(const ApiContext& context, const HttpRequest& request);
HttpResponse show_metrics(const ApiContext& context, const HttpRequest& request);
HttpResponse show_status(const ApiContext& context, const HttpRequest& request);
HttpResponse show_load(const ApiContext& context, const HttpRequest& request);

// submissions.cpp
HttpResponse submit_job(const ApiContext& context, const HttpRequest& request);
HttpResponse submit_batch(const ApiContext& context, const HttpRequest& request);

// cancellations.cpp
HttpResponse cancel_jobs(const ApiContext& context, const HttpRequest& request);

// jobs.cpp
HttpResponse list_jobs(const ApiContext& context, const HttpRequest& request);
HttpResponse show_job(const ApiContext& context, const HttpRequest& request);
HttpResponse cancel_job(const ApiContext& context, const HttpRequest& request);
HttpResponse explain_job(const ApiContext& context, const HttpRequest& request);
HttpResponse list_logs(const ApiContext& context, const HttpRequest& request);
HttpResponse read_log(const ApiContext& context, const HttpRequest& request);

// clusters.cpp
HttpResponse list_clusters(const ApiContext& context, const HttpRequest& request);
HttpResponse drain_cluster(const ApiContext& context, const HttpRequest& request);
HttpResponse evict_cluster(const ApiContext& context, const HttpRequest& request);
HttpResponse resume_cluster(const ApiContext& context, const HttpRequest& request);

// models.cpp
HttpResponse put_model(const ApiContext& context, const HttpRequest& request);

}  // namespace fedsched::handlers
