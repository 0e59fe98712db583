// These tests cover the reading and writing of fedsched's own workload CSV.
#include "traces/formats/native.hpp"

#include "common/base/files.hpp"
#include "tests/support/builders.hpp"
#include "traces/load.hpp"

namespace fedsched {
namespace {

constexpr std::string_view kHeader = "job,task,submit,duration,estimate,instances,cpu,memory,gpu,after\n";

class Native : public testing::Test {
 protected:
  Workload read(const std::string& text) { return load_workload(scratch.write("w.csv", text)); }
  Workload read_rows(const std::string& rows) { return read(std::string(kHeader) + rows); }

  Scratch scratch;
};

TEST_F(Native, ReadsEveryColumn) {
  const Workload workload =
      read_rows("etl,load,1m,30,,1,2,512Mi,0.25,extract\netl,extract,5,2m,100,8,500m,2Gi,0,\n");
  const Job expected{0,
                     "etl",
                     5 * kSecond,
                     {{"load", amount(2, 0.5, 0.25), 1, kNoEstimate, 60 * kSecond, {1}},
                      {"extract", amount(0.5, 2), 8, 100 * kSecond, 5 * kSecond, {}}}};
  EXPECT_TRUE(workload.jobs.at(0).job == expected);
  EXPECT_THAT(workload.jobs[0].durations, ElementsAre(30 * kSecond, 120 * kSecond));
}

TEST_F(Native, NeedsOnlyJobDurationAndCpu) {
  const Workload workload = read("cpu,job,duration\n1,a,10\n2,a,20\n");
  const Job expected{
      0, "a", 0, {{"main", amount(1), 1, kNoEstimate, 0, {}}, {"main-2", amount(2), 1, kNoEstimate, 0, {}}}};
  EXPECT_TRUE(workload.jobs.at(0).job == expected);
}

TEST_F(Native, SortsJobsBySubmitTimeAndKeepsTheFilesOrderOnTies) {
  std::vector<std::string> names;
  for (const TraceJob& entry : read("job,submit,duration,cpu\nc,9,1,1\nb,2,1,1\na,9,1,1\n").jobs)
    names.push_back(entry.job.name);
  EXPECT_THAT(names, ElementsAre("b", "c", "a"));
}

TEST_F(Native, HarmlessDifferencesChangeNothing) {
  const Workload clean = read("job,duration,cpu\na,10,1\n");
  for (const char* text :
       {"\xEF\xBB\xBFjob,duration,cpu\r\na,10,1\r\n", "\nJob, DURATION ,cpu\n,,\n a ,10, 1",
        "\"job\",\"duration\",\"cpu\"\n\"a\",\"10\",\"1\"\n", "job,duration,cpu,owner\na,10,1,\"x,\ny\"\n"}) {
    EXPECT_TRUE(read(text).jobs == clean.jobs) << text;
  }
  EXPECT_THAT(read("job,duration,cpu,owner\na,10,1,x\n").notes,
              ElementsAre("The column 'owner' was ignored."));
}

TEST_F(Native, ABadRowGetsFileLineValueAndFix) {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"j,b,0,-5,,1,1,0,0,", "duration '-5' is negative; write seconds"},
      {"j,b,0,5,nan,1,1,0,0,", "estimate 'nan' is not finite; write seconds"},
      {"j,b,inf,5,,1,1,0,0,", "submit 'inf' is not finite; write seconds"},
      {"j,b,0,5,,0,1,0,0,", "instances '0' is not allowed; write a whole number"},
      {"j,b,0,5,,1,two,0,0,", "cpu 'two' is not a number; write cores"},
      {"j,b,0,5,,1,1,512,0,", "memory '512' means 512 bytes, so the unit is missing; write"},
      {"j,b,0,5,,1,1,0,1.5,", "gpu '1.5' mixes whole and partial GPUs; write"},
      {"j,b,0,,,1,1,0,0,", "duration is empty; every row needs one"},
      {"j,b,0,5", "the row 'j,b,0,5' has 4 cells and the header has 10; give"},
      {"j,b,0,5,,1,0,5,0,0,a", "the row 'j,b,0,5,,1,0,5,0,0,a' has 11 cells"},
      {"j,\"b,0,5,,1,1,0,0,", "a quote opens here and never closes"},
      {"j,a,0,5,,1,1,0,0,", "job 'j' already has a task 'a', on line 2; rename"},
      {"j,b,0,5,,1,1,0,0,ghost", "after names 'ghost', but job 'j' has no such task; list"},
      {"other,b,0,5,,1,1,0,0,a", "after names 'a', but job 'other' has no such task"},
      {"j,b,0,5,,1,1,0,0,b", "job 'j' has a dependency cycle: 'b' after 'b'; remove"},
      {"j,b,0,5,,1,1,0,0,a c\nj,c,0,5,,1,1,0,0,b",
       "job 'j' has a dependency cycle: 'b' after 'c' after 'b'"}};
  for (const auto& row : rows) {
    EXPECT_THAT(input_error([&] { read_rows("j,a,0,5,,1,1,0,0,\n" + row.first + "\n"); }),
                HasSubstr("w.csv:3: " + row.second));
  }
}

TEST_F(Native, ABadFileIsNamedForWhatItIs) {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"", "the file is empty"},
      {"job,duration,cpu\n", "no row gives a task"},
      {"job,duration\na,1\n", "has no column 'cpu'"},
      {"job,duration,cpu,memroy\na,1,1,1Gi\n", "unknown column 'memroy'; name it 'memory'"},
      {"job,duration,cpu,cpu\na,1,1,1\n", "the column 'cpu' stands twice"},
      {"clusters:\n  - name: a\n", "pass it as --federation"},
      {std::string("\x7f"
                   "ELF\0\0\0\1",
                   8),
       "not text"}};
  for (const auto& row : rows)
    EXPECT_THAT(input_error([&] { read(row.first); }), AllOf(HasSubstr("w.csv"), HasSubstr(row.second)));
  EXPECT_THAT(input_error([&] { load_workload(scratch.path("absent.csv")); }),
              HasSubstr("absent.csv: cannot read it"));
}

TEST_F(Native, WhatIsWrittenReadsBackTheSame) {
  const Workload workload = read_rows(
      "\"a,\"\"b\"\"\",x,0.000001,1.5,,3,0.007,1500000,0.25,\n\"a,\"\"b\"\"\",y,7,0,2,1,1,1Ki,2,x\n");
  write_native(workload, scratch.path("copy.csv"));
  EXPECT_EQ(workload.jobs.at(0).job.name, "a,\"b\"");
  EXPECT_TRUE(load_workload(scratch.path("copy.csv")).jobs == workload.jobs);
}

TEST_F(Native, ALongChainNeedsNoDeepRecursion) {
  std::string rows = "j,t0,0,1,,1,1,0,0,\n";
  for (int i = 1; i < 30'000; ++i)
    rows += "j,t" + std::to_string(i) + ",0,1,,1,1,0,0,t" + std::to_string(i - 1) + "\n";
  EXPECT_EQ(read_rows(rows).jobs.at(0).least_completion(), 30'000 * kSecond);
}

}  // namespace
}  // namespace fedsched
