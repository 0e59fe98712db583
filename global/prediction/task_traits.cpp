#include "global/prediction/task_traits.hpp"

#include "common/base/text.hpp"

namespace fedsched {
namespace {

std::uint64_t hash_without_digits(std::string_view name) {
  std::string letters(name);
  std::erase_if(letters, [](char c) { return c >= '0' && c <= '9'; });
  return stable_hash(letters);
}

}  // namespace

TaskTraits traits_of_names(std::string_view job, std::string_view task) {
  return {.name = combine_hashes(stable_hash(job), stable_hash(task)),
          .stem = combine_hashes(hash_without_digits(job), hash_without_digits(task))};
}

TaskTraits traits_of(const Job& job, const Task& task) {
  TaskTraits traits = traits_of_names(job.name, task.name);
  if (!job.user.empty()) traits.user = stable_hash(job.user);
  for (const std::int64_t amount :
       {task.demand.cpu, task.demand.memory, task.demand.gpu, std::int64_t{task.instances}})
    traits.shape = combine_hashes(traits.shape, static_cast<std::uint64_t>(amount));
  if (!task.estimate_is_guess) traits.estimate = task.estimate;
  return traits;
}

}  // namespace fedsched
