// These handlers accept new jobs, singly or in a batch.
#include <fmt/format.h>

#include "common/base/error.hpp"
#include "common/base/random.hpp"
#include "common/parse/document.hpp"
#include "common/parse/job_spec.hpp"
#include "global/api/api_json.hpp"
#include "global/api/handlers.hpp"
#include "global/api/parameters.hpp"

namespace fedsched::handlers {
namespace {

/// Submits all the jobs or none. Their digest tells a repeated request from another with the same idempotency
/// key.
HttpResponse submit_specs(const ApiContext& context, const HttpRequest& request, std::vector<JobSpec> specs,
                          const Notes& notes) {
  const std::string key = header_of(request, "idempotency-key");
  if (key.size() > 4 * kMaxNameBytes) throw InputError("the idempotency key is too long");
  std::uint64_t digest = 0;
  for (std::size_t i = 0; i < specs.size() && !key.empty(); ++i) {
    JobSpec same = specs[i];
    same.submitted_from.clear();  // a repeat may come from another folder
    digest = derive_seed(digest, format_job_spec(same));
  }
  Receipt receipt;
  context.requests.call(CallKind::kSubmission, [&](LiveGlobalAgent& agent, Time now) {
    // Generated and exported manifests say "default" where their authors named no namespace.
    for (JobSpec& spec : specs) {
      if (spec.job.kube_namespace == "default" && !agent.serves("default")) spec.job.kube_namespace.clear();
    }
    receipt = agent.submit(now, std::move(specs), key, digest);
  });
  return {201, receipt_json(receipt, notes)};
}

}  // namespace

HttpResponse submit_job(const ApiContext& context, const HttpRequest& request) {
  if (request.body.size() > kMaxJobBytes)
    return error_response(413, "the job is larger than 1 MiB; put long scripts in files");
  Notes notes;
  JobSpec spec = read_job_spec(body_of(request, "the job"), notes);
  return submit_specs(context, request, {std::move(spec)}, notes);
}

HttpResponse submit_batch(const ApiContext& context, const HttpRequest& request) {
  constexpr std::size_t kLargestBatch = 10'000;
  const Document root = body_of(request, "the batch");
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
  return submit_specs(context, request, std::move(specs), notes);
}

}  // namespace fedsched::handlers
