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

}  // namespace
}  // namespace fedsched
