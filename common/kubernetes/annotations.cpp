#include "common/kubernetes/annotations.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "common/base/text.hpp"

namespace fedsched::kubernetes {
namespace {

using KeySetter = std::function<void(JobSpec&, const std::string&)>;

/// The template's tolerations stay, and its rules for nodes must not be lost without a word.
void set_node_labels(JobSpec& spec, const std::string& text) {
  const Selector rules = parse_selector(text);
  for (Task& task : spec.job.tasks) {
    if (std::ranges::any_of(task.selector, &LabelRule::picks_nodes))
      throw InputError("the pod template picks nodes too; keep one of the two");
    task.selector.insert(task.selector.begin(), rules.begin(), rules.end());
  }
}

std::map<std::string, KeySetter> make_key_setters() {
  std::map<std::string, KeySetter> setters;
  for (const auto fields : {spec_fields_of_job(), spec_fields_of_task()}) {
    for (const SpecField& field : fields) {
      setters[field.name] = [&field](JobSpec& spec, const std::string& text) {
        for (std::size_t task = 0; task < spec.programs.size(); ++task) field.set(spec, task, text);
      };
    }
  }
  for (const JobField& field : job_fields())
    setters[field.name] = [&field](JobSpec& spec, const std::string& text) { field.set(spec.job, text); };
  for (const TaskField& field : task_fields()) {
    setters[field.name] = [&field](JobSpec& spec, const std::string& text) {
      for (Task& task : spec.job.tasks) field.set(task, text);
    };
  }
  setters["node_labels"] = set_node_labels;
  return setters;
}

}  // namespace

void apply_annotations(const Document& object, JobSpec& spec) {
  constexpr std::string_view kPrefix = "fedsched/";
  static const std::map<std::string, KeySetter> setters = make_key_setters();
  const std::optional<Document> annotations = object.find_path({"metadata", "annotations"});
  if (!annotations) return;
  for (const std::string& name : annotations->keys()) {
    // A pod that was exported has the executor's own annotation.
    if (!name.starts_with(kPrefix) || name == "fedsched/run") continue;
    std::string key = name.substr(kPrefix.size());
    std::ranges::replace(key, '-', '_');
    const Document value = annotations->at(name);
    const auto setter = setters.find(key);
    if (setter == setters.end()) {
      std::vector<std::string> known;
      known.reserve(setters.size());
      for (const auto& [each, set] : setters) known.push_back(std::string(kPrefix) + each);
      throw value.error(unknown_word("annotation", name, known));
    }
    value.read([&](const std::string& text) { setter->second(spec, text); });
  }
}

}  // namespace fedsched::kubernetes
