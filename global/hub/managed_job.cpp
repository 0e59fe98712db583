#include "global/hub/managed_job.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/kubernetes/manifest.hpp"

namespace fedsched::hub {
namespace {

/// Kubernetes' RBAC says who may create Jobs in a namespace, so a Job must not reach beyond that namespace's
/// pods or its queue.
void confine(JobSpec& spec, const std::string& kube_namespace, const std::string& queue, Notes& notes) {
  Job& job = spec.job;
  if (job.queue != kDefaultQueue && job.queue != queue)
    notes.push_back(fmt::format("the queue {} has no effect: the Jobs of this namespace go to queue {}",
                                quote(job.queue), quote(queue)));
  if (job.kube_namespace != kube_namespace)
    notes.emplace_back("fedsched/namespace has no effect: a Job runs in its own namespace");
  job.queue = queue;
  job.kube_namespace = kube_namespace;
  if (job.user.empty()) job.user = kube_namespace;
}

}  // namespace

bool is_managed(const Document& object) {
  return object.text_at({"spec", "managedBy"}) == kubernetes::kManagerName;
}

void ManagedJob::update(const Document& object, const std::string& queue) {
  // To Kubernetes, a parallelism of 0 is a pause.
  const bool is_paused = object.text_at({"spec", "parallelism"}) == "0";
  facts = {is_paused || object.text_at({"spec", "suspend"}) == "true",
           object.text_at({"spec", "completionMode"}) == "Indexed"};
  is_deleted = object.find_path({"metadata", "deletionTimestamp"}).has_value();
  if (const auto own = object.find("status")) status = nlohmann::json::parse(own->to_json(kMaxJobBytes));
  if (is_paused) return;

  Notes own_notes;
  try {
    JobSpec read = kubernetes::read_managed_job(object, own_notes);
    confine(read, kube_namespace, queue, own_notes);
    const std::string text = format_job_spec(read);
    if (text.size() > kMaxJobBytes)
      throw InputError("the job is larger than 1 MiB; put long scripts in files");
    digest = stable_hash(text);
    if (record.id != 0) return;
    spec = std::make_shared<const JobSpec>(std::move(read));
    priority_class = kubernetes::priority_class_of(object);
    notes = std::move(own_notes);
    problem.clear();
  } catch (const InputError& failure) {
    spec = nullptr;
    // The message begins with the name of the reply that held the Job.
    const std::string_view message = failure.what();
    problem = trim(message.substr(message.starts_with("the API server's") ? message.find(':') + 1 : 0));
    digest = 0;
  }
}

}  // namespace fedsched::hub
