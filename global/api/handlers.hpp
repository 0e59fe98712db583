// These are the handlers of the routes in routes.cpp, one source file for each resource. They run on the HTTP
// server's threads. A handler throws InputError for status 400, or a Rejection for the status of its kind;
// any other exception is a 500.
#pragma once

#include "global/api/call.hpp"

namespace fedsched::handlers {

using CallKind = RequestQueue::Call::Kind;

// status.cpp: the federation as a whole.
HttpResponse show_health(ApiCall& call);
HttpResponse show_metrics(ApiCall& call);
HttpResponse show_status(ApiCall& call);
HttpResponse show_load(ApiCall& call);

// submissions.cpp
HttpResponse submit_job(ApiCall& call);
HttpResponse submit_batch(ApiCall& call);

// cancellations.cpp
HttpResponse cancel_jobs(ApiCall& call);

// jobs.cpp
HttpResponse list_jobs(ApiCall& call);
HttpResponse show_job(ApiCall& call);
HttpResponse cancel_job(ApiCall& call);
HttpResponse explain_job(ApiCall& call);
HttpResponse prune_jobs(ApiCall& call);

// waits.cpp
HttpResponse list_waits(ApiCall& call);

// logs.cpp
HttpResponse list_logs(ApiCall& call);
HttpResponse read_log(ApiCall& call);

// clusters.cpp
HttpResponse list_clusters(ApiCall& call);
HttpResponse drain_cluster(ApiCall& call);
HttpResponse evict_cluster(ApiCall& call);
HttpResponse resume_cluster(ApiCall& call);
HttpResponse remove_cluster(ApiCall& call);

// queues.cpp
HttpResponse show_queue(ApiCall& call);
HttpResponse put_rules(ApiCall& call);

// usage.cpp
HttpResponse show_usage(ApiCall& call);

// tokens.cpp
HttpResponse show_caller(ApiCall& call);
HttpResponse list_tokens(ApiCall& call);
HttpResponse create_token(ApiCall& call);
HttpResponse revoke_token(ApiCall& call);

// models.cpp
HttpResponse put_model(ApiCall& call);

}  // namespace fedsched::handlers
