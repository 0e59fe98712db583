// Files as spreadsheets, other programs and people save them.
#include "tests/support/builders.hpp"
#include "traces/csv.hpp"
#include "traces/load.hpp"

namespace fedsched {
namespace {

class SavedForms : public testing::Test {
 protected:
  Workload read(const std::string& text) { return load_workload(scratch.write("w.csv", text), how); }
  std::string refusal(const std::string& text) {
    return input_error([&] { read(text); });
  }
  std::vector<double> submits(const std::vector<std::string>& cells) {
    std::string text = "job;duration;cpu;submit\n";
    for (std::size_t i = 0; i < cells.size(); ++i) text += std::to_string(i) + ";1;1;" + cells[i] + "\n";
    std::vector<double> seconds(cells.size());
    for (const TraceJob& entry : read(text).jobs)
      seconds.at(std::stoul(entry.job.name)) = to_seconds(entry.job.submit);
    return seconds;
  }

  Scratch scratch;
  Selection how;
};

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    for (const int shift : {big_endian ? 8 : 0, big_endian ? 0 : 8})
      bytes += static_cast<char>(unit >> shift);
  }
  return bytes;
}

TEST_F(SavedForms, EachGivesTheJobsOfTheCleanFile) {
  const Workload clean = read("job,duration,cpu,memory\nÜber 任务😀,5400,0.5,4Gi\n\"1,5\",1234.5,2,2G\n");
  const std::u16string wide =
      u"\uFEFFjob\tduration\tcpu\tmemory\r\nÜber 任务😀\t5400\t0.5\t4Gi\r\n1,5\t1234.5\t2\t2G\r\n";
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): long ones go on in the next line
  const std::vector<std::string> forms = {
      "\xEF\xBB\xBFjob,duration,cpu,memory\r\nÜber 任务😀,01:30:00,0.5,4 "
      "GiB\r\n\"1,5\",\"1,234.5\",2,2GB\r\n",
      "job,duration,cpu,memory\rÜber 任务😀,1h 30min,500m,4gi\r\"1,5\",20m34.5s,2,2g\r",
      "sep=;\nJobs of March, by team;;;\n\n;;;\nJOB;Duration;CPU;Memory\nÜber 任务😀;5.400;0,5;4 "
      "GiB\n;;;\n1,5;1.234,5;2;2 GB\n",
      "\"Memory (GiB)\" , note, \"Job\" , CPU (cores), Duration [min]\n4, \"a; b; c\", Über 任务😀 , "
      "\"0,5\", 90\n2G,, \"1,5\", 2, 1234.5 Seconds\n",
      "job|duration|cpu|memory\nÜber 任务😀|0 days 01:30:00|0.5|4096MiB\n1,5|1\xC2\xA0"
      "234.5|2|2000 mb\n",
      as_utf16(wide, false),
      as_utf16(wide, true)};
  // NOLINTEND(bugprone-suspicious-missing-comma)
  for (const std::string& form : forms) EXPECT_TRUE(read(form).jobs == clean.jobs) << printable(form);
}

TEST_F(SavedForms, LongUtf16IsReadAcrossBlocks) {
  std::u16string text = u"\uFEFFjob,duration,cpu\n";
  for (int row = 0; row < 40'000; ++row) text += u"😀任,1,1\n";
  const std::string bytes = as_utf16(text, false);
  const Workload workload = read(bytes);
  ASSERT_EQ(workload.jobs.size(), 1);
  EXPECT_EQ(workload.tasks(), 40'000);
  EXPECT_THAT(refusal(bytes + "x"), HasSubstr("UTF-16 is damaged"));
}

TEST_F(SavedForms, WhatCouldMeanTwoThingsIsRefusedWithTheCause) {
  EXPECT_THAT(refusal("job;duration;cpu\na;1.234;1\n"),
              HasSubstr("w.csv:2: duration '1.234' could mean 1.234 or 1234"));
  EXPECT_THAT(refusal("job\tduration\tcpu\na\t1,234\t1\n"), HasSubstr("could mean 1234 or 1.234"));
  EXPECT_EQ(read("job;duration;cpu\na;1.234;0.5\n").jobs[0].durations[0], 1'234'000)
      << "0.5 shows the decimal mark";
  EXPECT_EQ(read("job;duration;cpu\na;1,234;1\n").jobs[0].durations[0], 1'234'000);
  EXPECT_THAT(refusal("job,duration,cpu\na,01:30,1\n"),
              HasSubstr("hours and minutes, or minutes and seconds"));
  EXPECT_THAT(refusal("job,duration,cpu\na,1 March 10:00:00,1\n"), HasSubstr("is not a time"));
  EXPECT_THAT(refusal("job,duration,cpu\na,1,1\nb,2,1\nTotal,3,2\n"),
              HasSubstr("w.csv:4: 'Total' adds up the other rows"));
  EXPECT_THAT(refusal("job,duration,cpu\na,1h30,1\n"), HasSubstr("ends without a unit"));
  EXPECT_THAT(refusal("job,duration,cpu\na,-01:30:00,1\n"), HasSubstr("is not a time"));
  EXPECT_THAT(refusal("job,duration,cpu,net_in\na,1,1,100Mb/s\n"), HasSubstr("unknown unit"));
  EXPECT_THAT(refusal("job,duration,cpu\n" + std::string(100'000, ',') + "\n"),
              HasSubstr("more than 20,000 cells"));
  EXPECT_THAT(input_error([&] { load_federation(scratch.write("f.yaml", std::string(1'000'000, '['))); }),
              HasSubstr("1,000 brackets"));
}

TEST_F(SavedForms, DatesCountFromTheEarliest) {
  EXPECT_THAT(submits({"2024-03-01 12:00:30", "2024-03-01T13:00:00+01:00", "", "2024-03-01 12:01 UTC"}),
              ElementsAre(30, 0, 0, 60));
  EXPECT_THAT(submits({"01.02.2024 00:00", "02.02.2024"}), ElementsAre(0, 86'400));
  EXPECT_THAT(submits({"2/12/24 11:00 PM", "2/13/24 12:30 AM"}), ElementsAre(0, 5400));
  EXPECT_THAT(submits({"01 March 2024 10:00:00", "Mar 1, 2024 10:01 AM", "2-Mar-24"}),
              ElementsAre(0, 60, 50'400));
  EXPECT_THAT(submits({"12/02/2024", "13/02/2024"}), ElementsAre(0, 86'400));
  EXPECT_THAT(input_error([&] { submits({"01/02/2024", "02/02/2024"}); }), HasSubstr("--dates day-first"));
  EXPECT_THAT(input_error([&] { submits({"13/02/2024", "02/14/2024"}); }),
              HasSubstr("w.csv:3: submit '02/14/2024' is not a date with"));
  EXPECT_THAT(input_error([&] { submits({"2024-03-01", "60"}); }), HasSubstr("both a date"));
  how.dates = DateOrder::kMonthFirst;
  EXPECT_THAT(submits({"01/02/2024", "02/02/2024"}), ElementsAre(0, 31 * 86'400));
}

TEST_F(SavedForms, TheUsersOwnColumnNamesCanBeMapped) {
  const std::string text = "Run Name,job,Wall (min),Cores,MemMB\nx,7,2,4,512\n";
  how.columns = {{"job", "run name"}, {"duration", "Wall"}, {"cpu", "Cores"}, {"memory", "MemMB:MiB"}};
  const TraceJob entry = read(text).jobs.at(0);
  EXPECT_EQ(std::tuple(entry.job.name, entry.durations[0], entry.job.tasks[0].demand),
            std::tuple("x", 120 * kSecond, amount(4, 0.5)));
  how.columns["cpu"] = "Corse";
  EXPECT_THAT(refusal(text), HasSubstr("unknown column 'Corse'; did you mean 'cores'"));
}

TEST_F(SavedForms, SacctGivesGangsAndArraysAndSkipsTheRest) {
  const Workload workload =
      read(R"(JobID|JobName|Submit|Start|Elapsed|Timelimit|State|AllocCPUS|NNodes|ReqMem|AllocTRES
10|"a|b|2024-03-01T10:00:00|2024-03-01T10:05:00|1-00:00:10|2-00:00:00|TIMEOUT|64|2|2Gc|
10.batch|batch|2024-03-01T10:05:00|2024-03-01T10:05:00|1-00:00:10||CANCELLED|32|1|2Gc|
11_1|sweep|2024-03-01T10:01:00|2024-03-01T10:02:00|05:30|UNLIMITED|CANCELLED by 1001|1|1|512Mn|
11_2|sweep|2024-03-01T10:01:00|2024-03-01T10:02:00|00:00:00|30:00|FAILED|1|1|8G|
11_[3-9%2]|sweep|2024-03-01T10:01:00|Unknown|00:00:00|30:00|PENDING|1|1|8G|
12|never|2024-03-01T10:02:00|None|00:00:00|30:00|CANCELLED by 0|1|1|0?|
13|gpus|2024-03-01T10:03:00|2024-03-01T10:04:00|00:10:00|Partition_Limit|COMPLETED|16|2|1G|cpu=16,gres/gpu:a100=8,gres/gpu=8,gres/gpumem=9G,mem=1.50T,node=2
)");
  ASSERT_EQ(workload.jobs.size(), 3);
  const Task& wide = workload.jobs[0].job.tasks[0];
  EXPECT_EQ(std::tuple(wide.demand, wide.instances, wide.gang, wide.estimate),
            std::tuple(amount(32, 64), 2, true, 172'800 * kSecond));
  EXPECT_THAT(workload.jobs[0].durations, ElementsAre(86'410 * kSecond));
  const auto& [sweep, durations] = workload.jobs[1];
  EXPECT_EQ(std::tuple(sweep.name, sweep.submit, sweep.tasks[0].demand, sweep.tasks[1].demand),
            std::tuple("11", 60 * kSecond, amount(1, 0.5), amount(1, 8)));
  EXPECT_EQ(std::pair(sweep.tasks[0].estimate, sweep.tasks[1].estimate),
            std::pair(kNoEstimate, 1800 * kSecond));
  EXPECT_THAT(durations, ElementsAre(330 * kSecond, kSecond));
  EXPECT_EQ(workload.jobs[2].job.tasks[0].demand, amount(8, 768, 4));
  EXPECT_EQ(workload.skipped, (std::map<std::string, std::int64_t>{
                                  {"a step of a job", 1}, {"never ran", 1}, {"not ended", 1}}));
  EXPECT_THAT(refusal("JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\n1|a|b|c|1|COMPLETED|0:0\n"),
              HasSubstr("--format JobID,Submit"));
}

TEST_F(SavedForms, AlibabasTableMayHaveAnyHeaderAndTakesRealRunTimes) {
  const std::string table = "100,200,7,1,3,Terminated,50,0.125\n100,150,7,2,1,Terminated,100,0.25\n";
  const Workload clean = read(table);
  for (const char* form :
       {"Tasks\na;b;c;d;e;f;g;h\n100;200;7;1;3;Terminated;50;0,125;\n100;150;7;2;1;Terminated;100;0,25;\n",
        ",plan_mem,plan_cpu,status,instance_num,task_id,job_id,modify_timestamp,create_timestamp\n"
        "0,0.125,50,Terminated,3.0,1,7,200,100\n1,0.25,100,Terminated,1.0,2,7,150,100\n"})
    EXPECT_TRUE(read(form).jobs == clean.jobs) << form;
  const std::string tries =
      "100,110,7,1,5,Terminated,1,1,,,,\n110,140,7,1,5,Terminated,2,2,,,,\n100,190,7,1,5,Failed,1,2,,,,\n0,"
      "150,7,2,,Terminated,1,1,,,,\n";
  EXPECT_THAT(refusal(tries), HasSubstr("pass them as --run-times"));
  how.run_times = scratch.write("batch_instance.csv", tries);
  const Workload timed = read(table);
  EXPECT_THAT(timed.jobs[0].durations, ElementsAre(20 * kSecond, 50 * kSecond));
  EXPECT_THAT(timed.notes, ElementsAre(HasSubstr("keep their span: 1.")));
}

TEST(SpreadsheetCell, HasNoFormulaHoweverItIsSplit) {
  EXPECT_EQ(spreadsheet_cell("=1+1"), "'=1+1");
  EXPECT_EQ(spreadsheet_cell("a; @b,c"), "\"a; '@b,c\"");
  EXPECT_EQ(spreadsheet_cell("late/shortest/best-fit+threshold"), "late/shortest/best-fit+threshold");
}

}  // namespace
}  // namespace fedsched
