#include "global/daemon/pending_questions.hpp"

#include <utility>

namespace fedsched {

std::uint64_t PendingQuestions::add(ClusterId cluster, Callback callback) {
  callbacks_[cluster][++last_id_] = std::move(callback);
  return last_id_;
}

void PendingQuestions::resolve(ClusterId cluster, JobAnswer answer) {
  if (auto entry = callbacks_[cluster].extract(answer.question)) entry.mapped()(std::move(answer));
}

void PendingQuestions::cancel_all(ClusterId cluster) {
  for (const auto& [id, callback] : std::exchange(callbacks_[cluster], {})) callback(std::nullopt);
}

}  // namespace fedsched
