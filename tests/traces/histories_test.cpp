// Histories as sites have them: sacct's output with its quirks, and tables with real starts or only GPUs.
#include "tests/support/builders.hpp"
#include "traces/formats/native.hpp"
#include "traces/load.hpp"
#include "traces/sizing.hpp"
#include "traces/text/header.hpp"

namespace fedsched {
namespace {

class Histories : public testing::Test {
 protected:
  Workload read(const std::string& text, const ColumnNames& columns = {}) {
    Selection selection;
    selection.columns = columns;
    return load_workload(scratch_.write("history", text), selection);
  }

  /// "NAME SUBMIT+WAIT+DURATION" for each task, after a round trip through a workload CSV.
  std::vector<std::string> runs(const std::string& text, const ColumnNames& columns = {}) {
    write_native(read(text, columns), scratch_.path("w.csv"));
    std::vector<std::string> all;
    for (const TraceJob& entry : load_workload(scratch_.path("w.csv")).jobs) {
      for (std::size_t i = 0; i < entry.durations.size(); ++i)
        all.push_back(entry.job.name + " " + format_seconds(entry.submit_of(i)) + "+" +
                      (entry.real_runs.empty() ? "?" : format_seconds(entry.real_runs[i].wait)) + "+" +
                      format_seconds(entry.durations[i]));
    }
    return all;
  }

 private:
  Scratch scratch_;
};

TEST_F(Histories, ASlurmJobIsSubmittedWhenItIsEligibleAndItsAccountIsItsQueue) {
  const std::string text =
      "JobID|Account|Submit|Eligible|Start|Elapsed|AllocTRES\n"
      "1|bio|2025-05-05T08:00:00|2025-05-05T08:00:00|2025-05-05T08:00:30|01:00:00|cpu=4\n"
      "2|geo|2025-05-05T08:00:00|2025-05-05T09:00:00|2025-05-05T09:00:05|00:01:00|cpu=4\n"
      "3|geo|2025-05-05T10:00:00|Unknown|2025-05-05T10:00:00|00:01:00|cpu=4\n";
  EXPECT_THAT(runs(text), ElementsAre("1 0+30+3600", "2 3600+5+60", "3 7200+0+60"));
  EXPECT_EQ(read(text).jobs[1].job.queue, "geo");
}

TEST_F(Histories, TimesThatGoBackwardsSpanTheEndOfSummerTime) {
  const std::string text =
      "JobID|Submit|Start|End|State|AllocTRES\n"
      "1|2025-10-26T02:45:00|2025-10-26T02:45:00|2025-10-26T02:15:00|CANCELLED by 1|cpu=1\n"
      "2|2025-10-26T02:50:00|2025-10-26T02:05:00|2025-10-26T02:10:00|COMPLETED|cpu=1\n";
  EXPECT_THAT(runs(text), ElementsAre("1 0+0+1800", "2 300+900+300"));
  EXPECT_THAT(read(text).notes, testing::Contains(HasSubstr("clocks")));
}

TEST_F(Histories, AnIdThatIsUsedAgainIsAnotherJobButARequeueIsNot) {
  EXPECT_THAT(
      runs("JobID|Submit|Start|Elapsed|State|AllocTRES\n"
           "7|2025-01-01T00:00:00|2025-01-01T00:00:00|00:10:00|REQUEUED|cpu=1\n"
           "7|2025-01-01T00:10:00|2025-01-01T00:12:00|00:20:00|FAILED|cpu=1\n"
           "8_1|2025-01-01T01:00:00|2025-01-01T01:00:00|00:01:00|COMPLETED|cpu=1\n"
           "7|2025-01-11T00:00:00|2025-01-11T00:00:00|00:30:00|FAILED|cpu=1\n"
           "8_2|2025-01-21T00:00:00|2025-01-21T00:00:00|00:01:00|COMPLETED|cpu=1\n"),
      ElementsAre("7 0+0+600", "7 600+120+1200", "8 3600+0+60", "7#2 864000+0+1800", "8#2 1728000+0+60"));
}

TEST_F(Histories, AScriptWithLineBreaksAndBarsIsOneCellWhereverItStands) {
  const std::string script = "sbatch --wrap cd data\n\nls | sort | head\n2 \"done";
  const std::string time = "2025-05-05T08:00:00";
  const auto table = [&](const std::function<std::string(std::string, std::string, std::string)>& row) {
    return runs(row("JobID|Submit", "SubmitLine", "Elapsed|AllocTRES") + "\n" +
                row("1|" + time, script, "00:10:00|cpu=1") + "\n" +
                row("2|" + time, "a.sh", "00:20:00|cpu=1") + "\n" +
                row("3|" + time, script, "00:30:00|cpu=1") + "\n");
  };
  const auto expected = ElementsAre("1 0+?+600", "2 0+?+1200", "3 0+?+1800");
  EXPECT_THAT(table([](const auto& a, const auto& text, const auto& b) { return join({a, text, b}, "|"); }),
              expected);
  EXPECT_THAT(table([](const auto& a, const auto& text, const auto& b) { return join({a, b, text}, "|"); }),
              expected);
  EXPECT_THAT(table([](const auto& a, const auto& text, const auto& b) { return join({text, a, b}, "|"); }),
              expected);
  EXPECT_THAT(
      input_error([&] {
        read("JobID|Submit|Elapsed|AllocTRES|JobName\n1|" + time + "|00:10:00|cpu=1|a\n2|" + time + "\n");
      }),
      HasSubstr("history:3"));
}

TEST_F(Histories, ASizedFederationHoldsWhatReallyRanAtOnce) {
  std::string text = "job,submit,started,duration,cpu\nlong,0,0,2d,16\n";
  for (int i = 0; i < 11; ++i) text += std::to_string(i) + ",0,60,4h,16\n";
  EXPECT_EQ(size_federation(read(text)).capacity().cpu, 192 * kCore);
}

TEST_F(Histories, RealStartsComeFromDatesOrOffsetsAndNeverKeepAnOldFileFromLoading) {
  EXPECT_THAT(runs("job,submit,started,duration,cpu\na,2025-01-02 10:00,2025-01-02 10:05,9,1\nb,2025-01-02 "
                   "11:00,,9,1\n"),
              ElementsAre("a 0+300+9", "b 3600+?+9"));
  EXPECT_THAT(runs("job,submit,start,end,cpu\na,10,15,45,1\n"), ElementsAre("a 10+5+30"));
  EXPECT_THAT(runs("; SWF\n1 100 7 50 1 -1 -1 1 60 -1 1 1 1 1 1 1 -1 -1\n"), ElementsAre("1 100+7+50"));
  const Workload old = read("job,submit,started,duration,cpu\na,0,yes,9,1\n");
  EXPECT_FALSE(old.has_real_starts());
  EXPECT_THAT(old.notes, testing::Contains(HasSubstr("real starts were ignored")));
}

TEST_F(Histories, AGpuLogNeedsNeitherCoresNorIds) {
  const Workload log = read("when,duration,gpus\n0,10,2\n5,10,128\n", {{"submit", "when"}, {"gpu", "gpus"}});
  ASSERT_EQ(log.jobs.size(), 2);
  EXPECT_EQ(log.jobs[0].job.tasks[0].demand, amount(1, 0, 2));
  EXPECT_EQ(log.jobs[1].job.tasks[0].demand, amount(1, 0, 8));
  EXPECT_EQ(log.jobs[1].job.tasks[0].unit(), 16);
}

TEST_F(Histories, AnExportWithTheWrongFlagNamesTheFlag) {
  const std::vector<std::pair<std::string, std::string>> exports = {
      {"apiVersion: v1\nitems:\n- kind: Pod\n", "-o json"},
      {"NAME   READY   STATUS   AGE\na   0/1   Completed   3d\n", "-o json"},
      {R"({"apiVersion": "v1", "kind": "Pod"})", "save a list"},
      {R"({"jobs": [{"job_id": 7}]})", "--parsable2"},
      {"7|2025-05-05T08:00:00|01:00:00|cpu=4,node=1\n", "--noheader"},
      {"       JobID    Elapsed\n------------ ----------\n", "--parsable2"}};
  for (const auto& saved : exports)
    EXPECT_THAT(input_error([&] { read(saved.first); }), HasSubstr(saved.second));
}

TEST(RealTraces, GrahamLoadsAsItIsWithItsRealStarts) {
  if (real_traces().empty()) GTEST_SKIP() << "FEDSCHED_TRACES is not set";
  const Workload graham = load_workload(real_traces() / "graham/graham_2021.csv.gz");
  EXPECT_EQ(graham.tasks() + graham.skipped_rows(), 133'025);
  EXPECT_LT(graham.skipped_rows(), 1000);
  EXPECT_TRUE(graham.has_real_starts());
}

}  // namespace
}  // namespace fedsched
