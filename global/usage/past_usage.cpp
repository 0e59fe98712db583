#include "global/usage/past_usage.hpp"

#include "transport/codec/msgpack_io.hpp"

namespace fedsched {
namespace {

void count_past_job(JobStore& store, const JobRecord& job) {
  if (job.started == 0) return;
  const UsageKey key{job.queue, job.user, job.cluster};
  store.usage().add_start(key, job.submitted, job.started);
  try {
    const std::optional<AttemptEnd> ending = store.details(job.id).ending;
    if (!ending) return;
    const AttemptRecord whole{{job.id, job.attempt}, job.cluster, {}};
    const auto [all, lost] = reported_spending(store.spec(job.id)->job, whole, *ending);
    store.usage().add(key, job.started, ending->end, all, lost);
  } catch (const ProtocolError&) {
    return;  // one damaged job must not keep the agent from starting
  }
}

}  // namespace

void count_past_usage(Database& database, JobStore& store) {
  if (!database.get("usage_uncounted")) return;
  for (std::size_t state = 0; state < kJobStateNames.size(); ++state)
    store.for_each(static_cast<JobState>(state), [&](const JobRecord& job) { count_past_job(store, job); });
  database.change("DELETE FROM meta WHERE key = 'usage_uncounted'");
}

}  // namespace fedsched
