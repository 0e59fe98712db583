#include "common/model/elastic.hpp"

#include <algorithm>

namespace fedsched {
namespace {

LabelRule fixed_nodes_rule() { return {kElasticLabel, {}, /*excludes=*/true, LabelRule::Test::kPresent}; }

}  // namespace

void keep_on_fixed_nodes(Job& job) {
  for (Task& task : job.tasks) {
    if (!is_kept_on_fixed_nodes(task)) require_in_every_alternative(fixed_nodes_rule(), task.selector);
  }
}

void allow_elastic_nodes(Job& job) {
  for (Task& task : job.tasks) allow_elastic_nodes(task.selector);
}

void allow_elastic_nodes(Selector& selector) { std::erase(selector, fixed_nodes_rule()); }

bool is_kept_on_fixed_nodes(const Task& task) {
  return !task.selector.empty() && std::ranges::count(task.selector, fixed_nodes_rule()) > 0;
}

}  // namespace fedsched
