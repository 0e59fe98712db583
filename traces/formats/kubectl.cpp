#include "traces/formats/kubectl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "common/base/text.hpp"
#include "common/kubernetes/objects.hpp"
#include "common/parse/dates.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

constexpr const char* kHostLabel = "kubernetes.io/hostname";

/// Cuts the items out of one list, or of several in a row. A long history would not fit in memory as one
/// document.
class ItemSplitter {
 public:
  using Visit = std::function<void(const Document&)>;

  ItemSplitter(TextReader& text, Visit visit) : text_(text), visit_(std::move(visit)) {}

  void run() {
    while (const std::optional<std::string_view> line = text_.next_line()) {
      for (const char c : *line) take(c);
      if (item_.size() > TextReader::kLongestLine)
        throw InputError(text_.name(), first_line_, "this item is larger than 16 MiB");
    }
    if (!brackets_.empty() || in_text_)
      throw InputError(text_.name(), text_.line(), "the list is cut short; save it again");
  }

 private:
  [[nodiscard]] bool in_item() const { return brackets_.starts_with("{[{"); }

  void take(char c) {
    constexpr std::size_t kDeepest = 100;
    const bool is_mark = !in_text_;
    in_text_ = in_text_ != (c == '"' && !escaped_);
    escaped_ = in_text_ && c == '\\' && !escaped_;
    if (is_mark && (c == '{' || c == '[')) brackets_ += c;
    if (brackets_.size() > kDeepest)
      throw InputError(text_.name(), text_.line(), "it is nested too deeply for a list of kubectl's");
    if (item_.empty()) first_line_ = text_.line();
    if (in_item() && (!is_mark || c != ' ')) item_ += c;
    if (!is_mark || (c != '}' && c != ']')) return;
    if (brackets_.empty())
      throw InputError(text_.name(), text_.line(), "a bracket closes that never opened; save the list again");
    brackets_.pop_back();
    if (!item_.empty() && !in_item())
      visit_(Document::parse_json(std::exchange(item_, {}), fmt::format("{}:{}", text_.name(), first_line_)));
  }

  TextReader& text_;
  Visit visit_;
  std::string brackets_;
  std::string item_;
  std::int64_t first_line_ = 0;
  bool in_text_ = false;
  bool escaped_ = false;
};

bool is_other_than(const Document& object, std::string_view kind) {
  const std::string own = object.text_at({"kind"});
  return !own.empty() && own != kind;
}

class PodHistory {
 public:
  void add(const Document& object) {
    if (is_other_than(object, "Pod")) {
      ++workload_.skipped["not a pod"];
      return;
    }
    const kubernetes::Pod pod = kubernetes::read_pod(object);
    const kubernetes::PodStatus status = kubernetes::read_pod_status(object);
    const std::optional<Time> created = to_moment(object.text_at({"metadata", "creationTimestamp"}));
    if (!created)
      throw object.error("the pod " + quote(pod.name) + " has no creationTimestamp; save the list again");
    if (const char* const why = objection(pod, status)) {
      ++workload_.skipped[why];
    } else if (seen_.insert(pod.uid + pod.kube_namespace + "/" + pod.name).second) {
      TraceJob& entry = job_of(object, pod, *created);
      entry.job.submit = std::min(entry.job.submit, *created);
      entry.job.tasks.push_back(
          {pod.name, pod.request, 1, kNoEstimate, *created, {}, {}, false, selector_of(object.at("spec"))});
      entry.durations.push_back(std::max(status.end - status.start, kSecond));
    } else {
      ++workload_.skipped["listed twice"];
    }
  }

  Workload finish() {
    workload_.format = "kubectl";
    if (drops_hosts_) workload_.notes.emplace_back("Rules that name single hosts are left out.");
    if (!workload_.skipped.empty())
      workload_.notes.emplace_back("Pods that have not ended take no room in a replay.");
    sort_jobs(workload_);
    return std::move(workload_);
  }

 private:
  static const char* objection(const kubernetes::Pod& pod, const kubernetes::PodStatus& status) {
    if (!pod.ended()) return "not ended";
    if (status.start == 0 || status.end == 0) return "never ran";
    if (pod.request.gpu % kDevice != 0) return "with a fractional GPU";
    return pod.request.gpu > kMaxDevices * kDevice || pod.request.cpu > 1'000'000 * kCore
               ? "larger than any node"
               : nullptr;
  }

  Selector selector_of(const Document& spec) {
    Selector selector = kubernetes::selector_of(spec);
    const std::size_t rules = selector.size();
    for (const char* key : {kHostLabel, kubernetes::kNameLabel}) kubernetes::drop_rules_on(key, selector);
    drops_hosts_ |= selector.size() != rules;
    return selector;
  }

  TraceJob& job_of(const Document& object, const kubernetes::Pod& pod, Time created) {
    std::string name = pod.name;
    std::string uid = pod.uid;
    for (const Document& owner : object.items_at({"metadata", "ownerReferences"})) {
      if (owner.text_at({"kind"}) != "Job") continue;
      name = owner.text_at({"name"});
      uid = owner.text_at({"uid"});
    }
    name = fmt::format("{}{}{}", pod.kube_namespace, pod.kube_namespace.empty() ? "" : "/", name);
    const auto [position, added] = positions_.try_emplace(uid + name, workload_.jobs.size());
    if (added) {
      const double priority = to_number(object.text_at({"spec", "priority"})).value_or(0);
      workload_.jobs.push_back(
          {{0, name, created, {}, static_cast<std::int32_t>(std::clamp(priority, -2e9, 2.1e9))}, {}});
    }
    return workload_.jobs[position->second];
  }

  Workload workload_;
  std::map<std::string, std::size_t> positions_;
  std::set<std::string> seen_;
  bool drops_hosts_ = false;
};

}  // namespace

KubectlList recognise_kubectl(std::string_view start) {
  std::string text(start);
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  const auto place_of = [&](std::string_view words) { return text.find(words); };
  if (!text.starts_with('{') || place_of(R"("items":[)") == std::string::npos ||
      place_of(R"("apiVersion":)") == std::string::npos)
    return KubectlList::kNone;
  return place_of(R"("kind":"Node)") < place_of(R"("kind":"Pod)") ? KubectlList::kNodes : KubectlList::kPods;
}

Workload read_kubectl_pods(TextReader& text) {
  PodHistory history;
  ItemSplitter(text, [&](const Document& object) { history.add(object); }).run();
  return history.finish();
}

Workload join_pod_histories(std::vector<Workload> histories) {
  Workload all;
  for (Workload& history : histories) {
    all.format = history.format;
    std::ranges::move(history.jobs, std::back_inserter(all.jobs));
    for (const auto& [why, count] : history.skipped) all.skipped[why] += count;
    std::ranges::copy_if(history.notes, std::back_inserter(all.notes),
                         [&](const std::string& note) { return std::ranges::count(all.notes, note) == 0; });
  }
  start_at_zero(all);
  std::map<std::string, int> uses;
  for (auto& [job, durations] : all.jobs) {
    if (const int use = ++uses[job.name]; use > 1) job.name += fmt::format("#{}", use);
  }
  return all;
}

std::vector<NodeGroup> read_kubectl_nodes(TextReader& text, std::vector<std::string>& notes) {
  std::vector<NodeGroup> nodes;
  std::map<std::string, std::int64_t> left_out;
  ItemSplitter(text, [&](const Document& object) {
    if (is_other_than(object, "Node")) return;
    auto [group, unavailable_reason] = kubernetes::read_node(object);
    if (unavailable_reason.empty() && (group.capacity.cpu == 0 || group.max_instances == 0))
      unavailable_reason = "without room for pods";
    if (!unavailable_reason.empty()) {
      ++left_out[unavailable_reason];
      return;
    }
    if (std::ssize(nodes) == kMaxNodes)
      throw object.error("there are more than " + with_commas(kMaxNodes) + " nodes; list fewer");
    group.labels.erase(kHostLabel);
    group.is_one_node = false;
    nodes.push_back(std::move(group));
  }).run();
  for (const auto& [why, count] : left_out)
    notes.push_back(fmt::format("{}: left out as {}: {}.", text.name(), why, counted(count, "node")));
  if (nodes.empty()) throw InputError(text.name() + ": it lists no node that takes pods");
  return nodes;
}

}  // namespace fedsched
