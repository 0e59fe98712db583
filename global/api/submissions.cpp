// These handlers accept new jobs, singly or in a batch.
#include <fmt/format.h>

#include <set>

#include "common/base/error.hpp"
#include "common/base/random.hpp"
#include "common/base/text.hpp"
#include "common/parse/document.hpp"
#include "common/parse/job_spec.hpp"
#include "global/api/api_json.hpp"
#include "global/api/handlers.hpp"
#include "global/api/parameters.hpp"

namespace fedsched::handlers {
namespace {

/// Checks that the caller may submit the job, and makes it the caller's. Only an admin may submit for others.
void claim(const ApiCall& call, Job& job, Notes& notes) {
  call.require_queue(job.queue,
                     job.queue == kDefaultQueue ? "leave out the job's queue, or submit to" : "submit to");
  // A job gets its namespace's Secrets.
  if (const auto bound = call.context.namespace_queues.find(job.kube_namespace);
      bound != call.context.namespace_queues.end())
    call.require_queue(bound->second, "use namespace " + quote(job.kube_namespace) + ", which belongs to");
  if (job.user == call.caller.name || (call.caller.role == Role::kAdmin && !job.user.empty())) return;
  const std::string note =
      "the job's user is " + quote(call.caller.name) + ", as only an admin may name another";
  if (!job.user.empty() && std::ranges::count(notes, note) == 0) notes.push_back(note);
  job.user = call.caller.name;
}

/// Submits all the jobs or none. Their digest tells a repeated request from another with the same idempotency
/// key.
HttpResponse submit_specs(ApiCall& call, std::vector<JobSpec> specs, Notes notes) {
  std::string key = header_of(call.request, "idempotency-key");
  if (key.size() > 4 * kMaxNameBytes) throw InputError("the idempotency key is too long");
  std::uint64_t digest = 0;
  for (std::size_t i = 0; i < specs.size() && !key.empty(); ++i) {
    JobSpec same = specs[i];
    same.submitted_from.clear();  // a repeat may come from another folder
    digest = derive_seed(digest, format_job_spec(same));
  }
  // Each token has its own keys. No header has a line break, so none of these can be given.
  if (!key.empty() && call.caller.created != 0) key = "user\n" + call.caller.name + "\n" + key;
  std::set<std::string> queues;
  for (JobSpec& spec : specs) {
    claim(call, spec.job, notes);
    queues.insert(spec.job.queue);
  }
  Receipt receipt;
  call.context.requests.call(CallKind::kSubmission, [&](LiveGlobalAgent& agent, Time now) {
    // Generated and exported manifests say "default" where their authors named no namespace.
    for (JobSpec& spec : specs) {
      if (spec.job.kube_namespace == "default" && !agent.serves("default")) spec.job.kube_namespace.clear();
    }
    receipt = agent.submit(now, std::move(specs), key, digest);
  });
  call.audited = {{"first", receipt.first},
                  {"count", receipt.count},
                  {"queues", join({queues.begin(), queues.end()}, ",")}};
  return {201, receipt_json(receipt, notes)};
}

}  // namespace

HttpResponse submit_job(ApiCall& call) {
  if (call.request.body.size() > kMaxJobBytes)
    return error_response(413, "the job is larger than 1 MiB; put long scripts in files");
  Notes notes;
  JobSpec spec = read_job_spec(body_of(call.request, "the job"), notes);
  return submit_specs(call, {std::move(spec)}, std::move(notes));
}

HttpResponse submit_batch(ApiCall& call) {
  constexpr std::size_t kLargestBatch = 10'000;
  const Document root = body_of(call.request, "the batch");
  root.allow_keys({"jobs"});
  const std::vector<Document> entries = root.at("jobs").items();
  if (entries.size() > kLargestBatch) return error_response(413, "a batch has at most 10,000 jobs; split it");
  std::vector<JobSpec> specs;
  Notes notes;
  try {
    for (const Document& entry : entries) specs.push_back(read_job_spec(entry, notes));
  } catch (const InputError& problem) {
    throw InputError(fmt::format("job {} of {}", specs.size() + 1, problem.what()));
  }
  return submit_specs(call, std::move(specs), std::move(notes));
}

}  // namespace fedsched::handlers
