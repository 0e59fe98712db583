#include "local/executors/kubernetes/preflight.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/parse/document.hpp"

namespace fedsched::kubernetes {
namespace {

/// For so long, later jobs rely on an object that was found.
constexpr Time kAnswerLife = 10 * kSecond;

std::string namespace_path(const std::string& name) { return "/api/v1/namespaces/" + percent_encoded(name); }

std::string object_path(const std::string& kube_namespace, const NeededObject& object) {
  return path_of(kube_namespace, lower_case(object.kind) + "s", object.name,
                 object.kind.starts_with("ResourceClaim") ? "/apis/resource.k8s.io/v1" : "/api/v1");
}

}  // namespace

Preflight::Check Preflight::begin(const RunRequest& request, const std::string& kube_namespace) const {
  Check check{{}, api_.now(), {{namespace_path(kube_namespace), "there is no namespace " + kube_namespace}}};
  for (const TaskProgram& program : request.spec->programs) {
    for (const NeededObject& object : check.findings.needs.emplace_back(needs_of(program)).objects)
      check.open[object_path(kube_namespace, object)] =
          fmt::format("namespace {} has no {} {}", kube_namespace, object.kind, quote(object.name));
  }
  return check;
}

const Preflight::Findings* Preflight::check(const RunRequest& request, const std::string& kube_namespace) {
  auto found = checks_.find(request.id.attempt);
  if (found == checks_.end())
    found = checks_.emplace(request.id.attempt, begin(request, kube_namespace)).first;
  Check& check = found->second;
  for (auto entry = check.open.begin(); entry != check.open.end();) {
    const auto& [path, complaint] = *entry;
    const Answer* const answer = answer_for(path, check.begun);
    if (answer == nullptr) {
      ++entry;
      continue;
    }
    const bool is_namespace = path == namespace_path(kube_namespace);
    if (is_namespace) check.findings.namespace_uid = answer->uid;
    if (answer->is_missing && (is_namespace || check.findings.missing.empty()))
      check.findings.missing = complaint;
    entry = check.open.erase(entry);
  }
  return check.open.empty() ? &check.findings : nullptr;
}

const Preflight::Answer* Preflight::answer_for(const std::string& path, Time begun) {
  const auto [entry, is_new] = answers_.try_emplace(path);
  Answer& answer = entry->second;
  if (is_new || answer.time < begun - (answer.is_missing ? 0 : kAnswerLife)) {
    answer.time = kNever;
    queue_.push_back(path);
  }
  return answer.time == kNever ? nullptr : &answer;
}

void Preflight::prune(const std::function<bool(const Attempt&)>& in_use) {
  std::erase_if(checks_, [&](const auto& entry) { return !in_use(entry.first); });
  std::erase_if(answers_, [&](const auto& entry) { return entry.second.time < api_.now() - kAnswerLife; });
}

Time Preflight::wake_time() const {
  constexpr int kMostInFlight = 8;
  return queue_.empty() || in_flight_ >= kMostInFlight ? kNever : not_before_;
}

void Preflight::pump() {
  while (api_.now() >= wake_time() && api_.ready()) {
    const std::string path = std::move(queue_.front());
    queue_.pop_front();
    ++in_flight_;
    api_.send({.method = "GET",
               .path = path,
               .headers = {"Accept: application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"}},
              [this, path](const ClientResponse& reply) { take(path, reply); });
  }
}

void Preflight::take(const std::string& path, const ClientResponse& reply) {
  --in_flight_;
  try {
    if (reply.status == 0 || reply.status == 401 || reply.status == 429 || reply.status >= 500)
      throw InputError(describe_failure(reply));
    answers_[path] = {
        api_.now(), reply.status == 404,
        reply.ok() ? Document::parse_json(reply.body, "its answer").text_at({"metadata", "uid"}) : ""};
    has_news_ = true;
    problem_.clear();
  } catch (const InputError& failure) {
    problem_ = failure.what();
    not_before_ = api_.now() + (kSecond / 2);
    queue_.push_back(path);
  }
}

}  // namespace fedsched::kubernetes
