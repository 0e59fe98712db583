// A JobProgress that is rebuilt from the stored runs must come to the same state as before the restart.
#include "local/daemon/job_progress.hpp"

#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

TEST(JobProgress, CountsAGangsFailureAlikeInWhicheverOrderItsMembersEnd) {
  Task member = task(amount(1));
  member.gang = true;
  member.gang_name = "all";
  JobSpec spec{*job(1, {member, member}), {{}, {}}, {}, {}};
  spec.programs[1].retries = 1;
  const Deliver delivery{{1, 1}, std::make_shared<const JobSpec>(spec)};
  RunResult failure;
  failure.kind = RunResult::Kind::kFailed;

  for (const TaskIndex first : {0U, 1U}) {
    JobProgress before({delivery, 0, std::nullopt, {}});
    std::vector<RunRecord> runs(2);
    for (const TaskIndex each : {0U, 1U}) {
      runs[each].id = before.next_run(each);
      before.note_start(runs[each]);
      runs[each].result = failure;
    }
    before.note_end(runs[first].id, failure);
    before.note_end(runs[1 - first].id, failure);
    const JobProgress after({delivery, 0, std::nullopt, runs});
    EXPECT_EQ(after.waiting_counts(), before.waiting_counts()) << first;
    EXPECT_EQ(after.tally().failed, before.tally().failed) << first;
  }
}

TEST(JobProgress, AGangThatFailsForTheLossOfAnEvictedMemberUsesNoRetryUntilItsLimit) {
  Task member = task(amount(1));
  member.gang = true;
  member.instances = 2;
  JobSpec spec{*job(1, {member}), {{}}, {}, {}};
  spec.programs[0].max_disruptions = 2;
  const Deliver delivery{{1, 1}, std::make_shared<const JobSpec>(spec)};
  const std::array<RunResult, 2> results = {RunResult{RunResult::Kind::kFailed, 1, "exited"},
                                            RunResult{RunResult::Kind::kLost, -1, "was evicted", 0, true}};
  std::vector<RunRecord> stored;
  for (int tries = 1; tries <= 3; ++tries) {
    JobProgress progress({delivery, 0, std::nullopt, stored});
    for (int instance = 0; instance < 2; ++instance) {
      stored.emplace_back().id = progress.next_run(0);
      EXPECT_EQ(progress.request_for(progress.note_start(stored.back())).disruptions, tries - 1);
      stored.back().result = results.at(static_cast<std::size_t>(instance));
    }
    progress.note_end(stored[stored.size() - 2].id, results[0]);
    EXPECT_EQ(progress.note_end(stored.back().id, results[1]).kind,
              tries < 3 ? JobProgress::Consequence::Kind::kRetry : JobProgress::Consequence::Kind::kFailed);
  }
}

}  // namespace
}  // namespace fedsched
