// These tests cover files as spreadsheets, other programs and people save them: encodings, separators,
// decimal marks, dates and units.
#include "tests/support/builders.hpp"
#include "traces/load.hpp"
#include "traces/text/csv.hpp"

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
              HasSubstr("brackets are open"));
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

TEST_F(SavedForms, AYearOfTwoDigitsMayComeFirst) {
  EXPECT_THAT(submits({"13/02/24", "14/02/24"}), ElementsAre(0, 86'400));
  EXPECT_THAT(input_error([&] { submits({"24-03-01 10:00", "24-03-02 10:00"}); }),
              HasSubstr("the year or the day first"));
  how.dates = DateOrder::kYearFirst;
  EXPECT_THAT(submits({"24-03-01 10:00", "24-03-02 10:00"}), ElementsAre(0, 86'400));
  how.dates = DateOrder::kMonthFirst;
  EXPECT_THAT(submits({"03.01.2024", "03.02.2024 1:00\u202FAM"}), ElementsAre(0, 90'000));
}

TEST_F(SavedForms, DoubtfulSubmitTimesGetANote) {
  const auto notes = [&](const std::string& first, const std::string& second) {
    return read("job,duration,cpu,submit\na,1,1," + first + "\nb,1,1," + second + "\n").notes;
  };
  EXPECT_THAT(notes("45352", "45353"), ElementsAre(HasSubstr("day numbers, say --columns submit=submit:d.")));
  EXPECT_THAT(read("job,start,end,cpu\na,45352.5,45352.6,1\n").notes,
              testing::Contains(HasSubstr("--columns start=start:d,end=end:d.")));
  EXPECT_THAT(notes("20240301", "20240302"), ElementsAre(HasSubstr("If they are dates")));
  EXPECT_THAT(notes("1709280000", ""), ElementsAre(HasSubstr("got the earliest: 1.")));
  EXPECT_THAT(notes("60", ""), IsEmpty());
  EXPECT_THAT(submits({"1709280000", ""}), ElementsAre(1'709'280'000, 1'709'280'000));
  EXPECT_THAT(submits({"60", ""}), ElementsAre(60, 0));
}

TEST_F(SavedForms, AStartAndAnEndStandForADuration) {
  how.columns = {{"job", "Name"}, {"end", "Finished"}};
  const std::string header = "Name,Start,Finished,cpu\n";
  const Workload workload =
      read(header + "a,3/12/24 23:00,3/13/24 01:00,1\nb,3/12/24 23:30,3/12/24 23:31,1\n");
  EXPECT_EQ(std::pair(workload.jobs.at(0).job.submit, workload.jobs[0].durations[0]),
            std::pair(Time{0}, 7200 * kSecond));
  EXPECT_EQ(std::pair(workload.jobs.at(1).job.submit, workload.jobs[1].durations[0]),
            std::pair(1800 * kSecond, 60 * kSecond));
  EXPECT_THAT(refusal(header + "a,20,10,1\n"), HasSubstr("w.csv:2: end is before start"));
  how.columns = {};
  EXPECT_EQ(read("job,start,end,duration,cpu\na,0,9,5,1\n").jobs.at(0).durations[0], 5 * kSecond);
}

TEST_F(SavedForms, HeadingsAndCellsMayNameTheirUnits) {
  const Workload clean = read("job,duration,cpu,memory\na,5400,2,4Gi\n");
  for (const char* form : {"job,\"Duration\n(min)\",CPU [1],\"Memory\r\n(GiB)\"\na,90,2,4\n",
                           "job,duration (hh:mm),CPU (millicores),memory\u00A0(GiB)\u00A0\na,01:30,2000,4\n",
                           "job,duration,cpu,memory,Instances (n)\na,1H30M,2 cores,4Gi,1\n",
                           "job,duration,cpu,memory\na,0.01:30:00,2 vCPUs,4Gi\n"})
    EXPECT_TRUE(read(form).jobs == clean.jobs) << form;
  EXPECT_EQ(read("job,duration (mm:ss),cpu\na,01:30,1\n").jobs.at(0).durations[0], 90 * kSecond);
  EXPECT_EQ(parse_time("1.01:30:00"), 91'800 * kSecond);
  EXPECT_THAT(refusal("job,Duration (10 ms),cpu\na,5,1\n"), HasSubstr("the unit '10 ms'"));
  EXPECT_THAT(read("job,duration,cpu,memory_gb\na,1,1,4\n").notes,
              ElementsAre(HasSubstr("--columns memory=memory_gb")));
  how.columns = {{"cpu", "Cores"}};
  EXPECT_EQ(read("job,duration,Cores,CPU\na,1,2,98%\n").jobs.at(0).job.tasks[0].demand, amount(2));
}

TEST_F(SavedForms, ATotalIsFoundAboveAndBelowAndWhenRounded) {
  for (const char* rows : {"Total,30,3\na,10,1\nb,20,2\n", "a,10,1\nb,20,2\nGesamt,30,3\nMittel,15,1.5\n",
                           "a,0.33,1\nb,0.33,1\nc,0.33,1\nGrand Total,1.00,1\n"})
    EXPECT_THAT(refusal(std::string("job,duration,cpu\n") + rows), HasSubstr("adds up the other rows"))
        << rows;
  EXPECT_THAT(read("job,duration,cpu\na,10,1\nb,20,2\nall,30,3\n").notes,
              ElementsAre(HasSubstr("'all' on line 4 adds up")));
  EXPECT_THAT(read("job,duration,cpu\na,10,1\nb,20,2\ntotal,40,3\n").notes, IsEmpty());
}

TEST_F(SavedForms, ALateNumberCanShowThatADecimalMarkWasGuessedWrongly) {
  std::string text = "job\tduration\tcpu\na\t3.600\t1\n";
  for (int row = 0; row < 5000; ++row) text += "b\t1\t1\n";
  EXPECT_EQ(read(text + "c\t0.5\t1\n").jobs.at(0).durations[0], 3'600'000);
  EXPECT_THAT(refusal(text + "c\t1.200,5\t1\n"), HasSubstr("than the earlier '3.600'"));
}

TEST_F(SavedForms, YamlBeyondItsLimitsIsRefusedUnparsed) {
  const auto refusal_of = [&](const std::string& clusters) {
    return input_error([&] { load_federation(scratch.write("f.yaml", "clusters: " + clusters)); });
  };
  EXPECT_THAT(refusal_of("[" + std::string(2'000'000, ',') + "]"), HasSubstr("2,000,000 lines and commas"));
  EXPECT_THAT(refusal_of(std::string(600, '[') + std::string(600, ']')), HasSubstr("nested too deeply"));
  EXPECT_THAT(refusal_of(std::string(400, '[') + std::string(400, ']')),
              HasSubstr("must hold `key: value` pairs"));
  std::string clusters;
  for (int i = 0; i <= kMaxClusters; ++i) clusters += "\n- {name: " + std::to_string(i) + ", context: c}";
  EXPECT_THAT(refusal_of(clusters), HasSubstr("the federation is too large"));
}

TEST_F(SavedForms, TheUsersOwnColumnNamesCanBeMapped) {
  const std::string text = "Run Name,job,Wall (min),Cores,MemMB\nx,7,2,4,512\n";
  how.columns = {{"job", "run name"}, {"duration", "Wall"}, {"cpu", "Cores"}, {"memory", "MemMB:MiB"}};
  const TraceJob entry = read(text).jobs.at(0);
  EXPECT_EQ(std::tuple(entry.job.name, entry.durations[0], entry.job.tasks[0].demand),
            std::tuple("x", 120 * kSecond, amount(4, 0.5)));
  how.columns["cpu"] = "Corse";
  EXPECT_THAT(
      refusal(text),
      HasSubstr(
          "unknown column 'Corse'; did you mean 'cores'? Known: run name, job, wall (min), cores, memmb"));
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
  const auto& [sweep, durations, real_runs] = workload.jobs[1];
  EXPECT_EQ(std::tuple(sweep.name, sweep.submit, sweep.tasks[0].demand, sweep.tasks[1].demand),
            std::tuple("11", 60 * kSecond, amount(1, 0.5), amount(1, 8)));
  EXPECT_EQ(std::pair(sweep.tasks[0].estimate, sweep.tasks[1].estimate),
            std::pair(kNoEstimate, 1800 * kSecond));
  EXPECT_THAT(durations, ElementsAre(330 * kSecond, kSecond));
  EXPECT_EQ(workload.jobs[2].job.tasks[0].demand, amount(8, 768, 4));
  EXPECT_EQ(workload.skipped, (std::map<std::string, std::int64_t>{
                                  {"a step of a job", 1}, {"never ran", 1}, {"not ended", 1}}));
  EXPECT_THAT(refusal("JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\n1|a|b|c|1|COMPLETED|0:0\n"),
              HasSubstr("--format JobID,User,Submit"));
}

TEST_F(SavedForms, TheUserIsReadFromEachFormatThatHasOne) {
  const auto user_in = [&](const std::string& text) { return read(text).jobs.at(0).job.user; };
  const std::string sacct = "JobID|Submit|Elapsed|AllocCPUS";
  const std::string row = "\n1|2024-03-01T10:00:00|01:00:00|4";
  EXPECT_EQ(user_in(sacct + "|UID|User" + row + "|1001|build\n"), "build");
  EXPECT_EQ(user_in(sacct + "|UID" + row + "|1001\n"), "1001");
  EXPECT_EQ(user_in(sacct + row + "\n"), "");
  EXPECT_EQ(user_in("job,duration,cpu,User\nj,1,1,build\n"), "build");
  EXPECT_EQ(user_in("; Version: 2\n1 0 0 9 1 -1 -1 1 1 -1 1 42 1 -1 -1 -1 -1 -1\n"), "42");
  EXPECT_EQ(user_in("; Version: 2\n1 0 0 9 1 -1 -1 1 1 -1 1 -1 1 -1 -1 -1 -1 -1\n"), "");
}

TEST_F(SavedForms, SacctsDemandsAreWhatWasAllocated) {
  const auto demand = [&](const std::string& headings, const std::string& cells) {
    return read("JobID|Submit|Elapsed|" + headings + "\n1|2024-03-01T10:00:00|01:00:00|" + cells + "\n")
        .jobs.at(0)
        .job.tasks[0]
        .demand;
  };
  EXPECT_EQ(demand("AllocTRES", "cpu=4,gres/gpu:a100=1,gres/gpu:v100=2,gres/gpu=3"), amount(4, 0, 3));
  EXPECT_EQ(demand("AllocTRES", "cpu=4,gres/gpu:a100=1,gres/gpu:v100=2"), amount(4, 0, 3));
  EXPECT_EQ(demand("AllocCPUS|NNodes|AllocGRES", "8|2|gpu:v100:4"), amount(4, 0, 2));
  EXPECT_EQ(demand("AllocCPUS|NNodes|ReqGRES", "8|2|gpu:4"), amount(4, 0, 4));
  EXPECT_EQ(demand("AllocCPUS|NNodes|ReqTRES", "128|2|cpu=2,mem=4G,node=1"), amount(64, 2));
  EXPECT_EQ(demand("JobName|AllocCPUS|NNodes|Constraints", "a|8|2|intel|amd"), amount(4));
  EXPECT_EQ(demand("JobName|AllocCPUS|NNodes|Constraints", "a|b|c|8|2|intel|amd"), amount(4));
}

TEST_F(SavedForms, SacctsOutputsMayBeJoinedOrSavedByASpreadsheet) {
  const std::string header = "JobID|Submit|Elapsed|State|AllocTRES\n";
  const std::string first = "1|2024-03-01T10:00:00|01:00:00|REQUEUED|cpu=4\n";
  const std::string second = "1|2024-03-02T12:00:00|00:01:00|COMPLETED|cpu=4\n";
  const Workload clean = read(header + first + second);
  EXPECT_EQ(clean.tasks(), 2);
  const Workload joined = read(header + first + "2|2024-03-01T10:00:00|00:00:00|DEADLINE|\n" + header +
                               first + second + "3|2024-03-01T10:00:00|INVALID|NODE_FAIL|cpu=4\n");
  EXPECT_TRUE(joined.jobs == clean.jobs);
  EXPECT_EQ(joined.skipped, (std::map<std::string, std::int64_t>{
                                {"never ran", 1}, {"repeating a job", 1}, {"without an elapsed time", 1}}));
  const std::string sheet = "JobID,Submit,Elapsed,AllocCPUS\n";
  EXPECT_TRUE(read(sheet + "1,45352.41667,1:00:00,4\n1,45353.5,0:01:00,4\n").jobs == clean.jobs);
  EXPECT_EQ(
      read("\"JobID\"|\"Submit\"|\"Elapsed\"|\"NCPUS\"\n\"1\"|\"2024-03-01\"|\"01:00\"|\"4\"\n").tasks(), 1);
  const std::string dated = sheet + "1,3/1/2024 10:00,1:00:00,4\n1,3/2/2024 12:00,0:01:00,4\n";
  EXPECT_THAT(refusal(dated), HasSubstr("--dates month-first"));
  how.dates = DateOrder::kMonthFirst;
  EXPECT_TRUE(read(dated).jobs == clean.jobs);
  how.columns = {{"job", "JobID"}, {"duration", "Elapsed"}, {"cpu", "AllocCPUS"}};
  EXPECT_THAT(read(dated).notes, testing::Contains(HasSubstr("looks like sacct's")));
}

TEST_F(SavedForms, AlibabasColumnsAreNeverTakenForOthers) {
  const std::string row = "100,200,7,1,3,Terminated,50,0.125\n";
  EXPECT_TRUE(read(",0,1,2,3,4,5,6,7\n0," + row).jobs == read(row).jobs);
  EXPECT_TRUE(read("start,end,job,task,instances,status,cpu,mem\n" + row).jobs == read(row).jobs);
  EXPECT_THAT(refusal("start,end,job,task,instances,status,mem,cpu\n" + row), HasSubstr("'cpu' is column 8"));
  EXPECT_THAT(refusal("name,cpu_milli,memory_mb,num_gpu,gpu_milli\np,1000,1024,1,500\n"),
              HasSubstr("the published 'memory_mib'"));
  const auto machines = [&](const std::string& header) {
    return load_federation(scratch.write("m.csv", header + "\nm_1,0,219,17,96,100,USING\n"));
  };
  EXPECT_EQ(machines("0,1,2,3,4,5,6").clusters.at(0).groups.at(0).capacity, amount(96, 256));
  EXPECT_THAT(input_error([&] { machines("machine_id,time,a,b,mem_size,cpu_num,status"); }),
              HasSubstr("'cpu_num' is column 6"));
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
