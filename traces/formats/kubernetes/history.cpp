#include "traces/formats/kubernetes/history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/kubernetes/pod_spec.hpp"
#include "common/model/gang.hpp"
#include "traces/formats/kubernetes/list.hpp"

namespace fedsched {
namespace {

using RecordPart = KubernetesRecord::Part;

/// The kind of object that tells best how a job ran: its pods, unless some of them have been deleted.
std::optional<KubernetesRecord::Source> best_source(const std::vector<const KubernetesRecord*>& records) {
  std::map<KubernetesRecord::Source, std::int64_t> pods;
  for (const KubernetesRecord* record : records) {
    if (!record->parts.empty()) pods[record->source] += record->pods;
  }
  if (pods.empty()) return std::nullopt;
  const auto first = pods.begin();
  const auto second = std::next(first);
  const bool lacks_pods = first->first == KubernetesRecord::Source::kPod && second != pods.end() &&
                          first->second < second->second;
  return (lacks_pods ? second : first)->first;
}

/// Divides the parts into waves, each of which began before any of it ended. A wave of a gang is one try.
void mark_waves(std::vector<RecordPart>& parts, bool is_gang, Time job_submit) {
  constexpr Time kTimeToMakePods = 60 * kSecond;
  std::vector<RecordPart*> by_start;
  by_start.reserve(parts.size());
  for (RecordPart& part : parts) by_start.push_back(&part);
  std::ranges::stable_sort(by_start, {}, &RecordPart::start);
  std::map<std::string, int> uses;
  int wave = 0;
  for (auto first = by_start.begin(); first != by_start.end();) {
    auto last = first;
    Time submit = kNever;
    for (Time end = kNever; last != by_start.end() && (*last)->start < end; ++last) {
      end = std::min(end, (*last)->end);
      submit = std::min(submit, (*last)->task.not_before);
    }
    const bool is_first = ++wave == 1;
    const bool has_partners = last - first > 1;
    for (; first != last; ++first) {
      Task& task = (*first)->task;
      if (const int use = ++uses[task.name]; use > 1) task.name += fmt::format("#{}", use);
      // Pods are made only once their job has been admitted, and the wait for that counts.
      if (is_first && (is_gang || (job_submit < submit && task.not_before < submit + kTimeToMakePods))) {
        task.not_before = job_submit;
      } else if (is_gang) {
        task.not_before = submit;
      }
      task.gang = is_gang && (has_partners || task.instances > 1);
      if (is_gang && has_partners) task.gang_name = fmt::format("try-{}", wave);
    }
  }
}

}  // namespace

void KubernetesHistory::read(TextReader& text) {
  for_each_item(text, [&](const Document& object) {
    if (std::optional<KubernetesRecord> record = read_kubernetes_record(object)) {
      add(std::move(*record));
    } else {
      ++workload_.skipped["not a pod"];
    }
  });
}

void KubernetesHistory::add(KubernetesRecord record) {
  for (RecordPart& part : record.parts) {
    Selector& selector = part.task.selector;
    const std::size_t rules = selector.size();
    for (const char* key : {kHostLabel, kubernetes::kNameLabel}) kubernetes::drop_rules_on(key, selector);
    drops_hosts_ |= selector.size() != rules;
  }
  const auto [position, added] = positions_.try_emplace(record.identity, records_.size());
  if (added) {
    records_.push_back(std::move(record));
    return;
  }
  KubernetesRecord& known = records_[position->second];
  const bool neither_ran = known.objection != nullptr && record.objection != nullptr;
  ++workload_.skipped[neither_ran ? record.objection : "listed twice"];
  if (known.parts.empty()) known = std::move(record);
}

void KubernetesHistory::add_job(std::vector<const KubernetesRecord*> records) {
  const std::optional<KubernetesRecord::Source> source = best_source(records);
  // Tasks keep the order of the lists.
  std::ranges::sort(records, {}, [](const KubernetesRecord* each) { return std::pair(each->source, each); });
  TraceJob entry{{0, records.front()->job_name, kNever, {}}, {}};
  if (!records.front()->kube_namespace.empty()) entry.job.queue = records.front()->kube_namespace;
  std::vector<RecordPart> parts;
  bool is_gang = false;
  for (const KubernetesRecord* record : records) {
    if (record->source != KubernetesRecord::Source::kPod || record->objection == nullptr)
      entry.job.submit = std::min(entry.job.submit, record->created);
    if (!record->queue.empty()) entry.job.queue = record->queue;
    entry.job.priority = record->priority.value_or(entry.job.priority);
    if (record->objection != nullptr) ++workload_.skipped[record->objection];
    if (record->source != source) continue;
    is_gang |= record->is_gang;
    parts.insert(parts.end(), record->parts.begin(), record->parts.end());
  }
  if (parts.empty()) return;
  lacks_pods_ |= source != KubernetesRecord::Source::kPod;
  mark_waves(parts, is_gang, entry.job.submit);
  for (RecordPart& part : parts) {
    entry.durations.push_back(part.end - part.start);
    entry.real_runs.push_back({std::max<Time>(part.start - part.task.not_before, 0), part.end - part.start});
    entry.job.tasks.push_back(std::move(part.task));
  }
  join_gangs(entry.job);
  workload_.jobs.push_back(std::move(entry));
}

Workload KubernetesHistory::finish() {
  // An object that does not know its job's uid belongs to the last job of that name to be created before it.
  std::vector<const KubernetesRecord*> by_age;
  by_age.reserve(records_.size());
  for (const KubernetesRecord& record : records_) by_age.push_back(&record);
  std::ranges::stable_sort(by_age, {}, [](const KubernetesRecord* record) {
    return std::pair(record->created, record->source == KubernetesRecord::Source::kPod);
  });
  std::map<std::string, std::string> latest_uid;
  std::map<std::pair<std::string, std::string>, std::size_t> numbers;
  std::vector<std::vector<const KubernetesRecord*>> jobs;
  for (const KubernetesRecord* record : by_age) {
    std::string& uid = latest_uid[record->job_name];
    if (!record->job_uid.empty()) uid = record->job_uid;
    const auto [number, added] = numbers.try_emplace({record->job_name, uid}, jobs.size());
    (added ? jobs.emplace_back() : jobs[number->second]).push_back(record);
  }
  for (std::vector<const KubernetesRecord*>& records : jobs) add_job(std::move(records));

  workload_.format = "kubectl";
  if (drops_hosts_) workload_.notes.emplace_back("Rules that name single hosts are left out.");
  if (workload_.skipped.contains("not ended"))
    workload_.notes.emplace_back("Pods that have not ended take no room in a replay.");
  if (lacks_pods_)
    workload_.notes.emplace_back(
        "Where pods are not listed, each counts as running from its Job's start, or its Workload's "
        "admission, to "
        "the end.");
  start_at_zero(workload_);
  number_repeated_names(workload_);
  limit_queues(workload_);
  return std::move(workload_);
}

}  // namespace fedsched
