// These tests cover the readers of Alibaba's traces, plain and in archives. The rows in this file are made
// up, in the traces' formats.
#include <archive.h>
#include <archive_entry.h>

#include "common/base/files.hpp"
#include "tests/support/builders.hpp"
#include "traces/load.hpp"

namespace fedsched {
namespace {

using testing::Pair;

constexpr const char* kTasks2017 =
    "200,260,7,2,10,Terminated,50,0.0078125\n"
    "100,100,9,5,1,Terminated,100,0.001\n"
    "150,170,9,6,4,Waiting,,\n"
    "150,170,9,7,4,Failed,50,0.01\n"
    "150,170,8,8,4,Terminated,,\n"
    "-20,170,8,9,4,Terminated,50,0.01\n"
    "150,170,8\n"
    "199,230,7,1,3,Terminated,75,0.5\n";

/// `members` are names and contents. With `format` raw there is one, and its name is not kept.
void write_archive(const std::string& path, int format, int filter,
                   const std::vector<std::pair<std::string, std::string>>& members) {
  archive* out = archive_write_new();
  archive_write_set_format(out, format);
  archive_write_add_filter(out, filter);
  archive_write_set_bytes_in_last_block(out, 1);
  archive_write_open_filename(out, path.c_str());
  for (const auto& [name, content] : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(content));
    archive_write_header(out, entry);
    archive_write_data(out, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(out);
}

class Alibaba : public testing::Test {
 protected:
  Workload read(const std::string& text, const Selection& selection = {}) {
    return load_workload(scratch.write("data", text), selection);
  }

  Scratch scratch;
};

TEST_F(Alibaba, Reads2017TasksAndCountsWhatItSkips) {
  const Workload workload = read(kTasks2017);
  EXPECT_EQ(workload.format, "alibaba-2017");
  ASSERT_EQ(workload.jobs.size(), 2);
  EXPECT_THAT(workload.jobs[0].durations, ElementsAre(kSecond)) << "a span of 0 counts as a second";
  EXPECT_EQ(workload.jobs[0].job.tasks[0].demand, (Resources{1000, 263 * kMebibyte, 0}))
      << "262.144 rounds up";
  const Job expected{1,
                     "7",
                     199 * kSecond,
                     {{"2", amount(0.5, 2), 10, kNoEstimate, 199 * kSecond, {}},
                      {"1", amount(0.75, 128), 3, kNoEstimate, 199 * kSecond, {}}}};
  EXPECT_TRUE(workload.jobs[1].job == expected);
  EXPECT_THAT(workload.jobs[1].durations, ElementsAre(60 * kSecond, 31 * kSecond));
  EXPECT_THAT(workload.skipped, ElementsAre(Pair("begun before the trace", 1), Pair("malformed", 1),
                                            Pair("not Terminated", 2), Pair("without demands", 1)));
}

TEST_F(Alibaba, AHeaderIsNoSkippedRow) {
  const Workload workload =
      read(std::string("create,modify,job,task,instances,status,cpu,memory\n") + kTasks2017);
  EXPECT_TRUE(workload.jobs == read(kTasks2017).jobs);
  EXPECT_EQ(workload.skipped_rows(), 5);
}

TEST_F(Alibaba, AWindowTakesWholeJobsByTheirFirstTask) {
  Selection selection;
  selection.window = {150 * kSecond, 200 * kSecond};
  const Workload workload = read(kTasks2017, selection);
  EXPECT_EQ(workload.tasks(), 2) << "with the task that starts after the window";
  EXPECT_EQ(workload.skipped_rows(), 5);
  selection.window = {200 * kSecond, kNever};
  EXPECT_THAT(input_error([&] { read(kTasks2017, selection); }), HasSubstr("no job is submitted from 200 s"));
}

TEST_F(Alibaba, Reads2018GraphsAndRunsATaskFromItsParentsEnd) {
  const Workload workload = read(
      "R1_2_3,371.0,j_1,1,Terminated,1000,1100,100.0,0.390625\n"
      "M2,1,j_1,1,Terminated,1000,1040,50,1\n"
      "M3,1,j_1,1,Terminated,1005,1070,50,1\n"
      "task_abc,1,j_1,1,Terminated,1010,1020,50,1\n"
      "MergeTask,1,j_1,1,Terminated,1010,1020,50,1\n"
      "R5_9,1,j_1,1,Terminated,1010,1020,50,1\n"
      "M1,1,j_2,1,Terminated,1000,1001,50,101\n"
      "M1,1,j_3,1,Terminated,0,1001,50,1\n"
      "R1_2,1,j_4,1,Terminated,1000,1001,50,1\n"
      "R2_1,1,j_4,1,Terminated,1000,1001,50,1\n");
  ASSERT_EQ(workload.jobs.size(), 1);
  const TraceJob& entry = workload.jobs[0];
  EXPECT_TRUE(entry.job.tasks[0] == (Task{"R1_2_3", amount(1, 1), 371, kNoEstimate, 1000 * kSecond, {1, 2}}));
  EXPECT_EQ(entry.durations[0], 30 * kSecond);
  for (std::size_t i = 1; i < 6; ++i) EXPECT_THAT(entry.job.tasks.at(i).after, IsEmpty());
  EXPECT_THAT(workload.skipped,
              ElementsAre(Pair("begun before the trace", 1), Pair("in a job with a dependency cycle", 2),
                          Pair("with invalid demands", 1)));
  EXPECT_THAT(workload.notes,
              testing::IsSupersetOf({HasSubstr("unknown shape, taken as independent tasks: 1"),
                                     HasSubstr("missing or skipped task, dropped: 1")}));
}

TEST_F(Alibaba, ANameCutAtFiftyCharactersLosesItsFragment) {
  std::string name = "R30";
  while (name.size() < 48) name += "_20";
  name += "_1";  // all that is left of a parent such as 17
  ASSERT_EQ(name.size(), 50);
  const std::string rest = ",1,j_1,1,Terminated,10,20,50,1\n";
  EXPECT_THAT(read(name + rest + "M20" + rest + "R1_30" + rest).jobs.at(0).job.tasks[0].after,
              ElementsAre(1));
}

TEST_F(Alibaba, CompressionAndArchivesAreRecognisedByContent) {
  const Workload plain = read(kTasks2017);
  const std::string path = scratch.path("no-telling-name");
  for (const int filter :
       {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD}) {
    write_archive(path, ARCHIVE_FORMAT_RAW, filter, {{"x", kTasks2017}});
    EXPECT_TRUE(load_workload(path).jobs == plain.jobs) << filter;
  }
  write_archive(path, ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, {{"only.csv", kTasks2017}});
  EXPECT_TRUE(load_workload(path).jobs == plain.jobs);
  write_archive(path, ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_GZIP,
                {{"t/server_event.csv", "0,1,add,,64,0.5,1\n"}, {"t/batch_task.csv", kTasks2017}});
  EXPECT_TRUE(load_workload(path).jobs == plain.jobs);
  EXPECT_EQ(load_federation(path).capacity(), amount(64, 128));
}

TEST_F(Alibaba, ADamagedGzipFileIsAnErrorAndNotAShorterTrace) {
  std::string rows;
  for (int i = 0; i < 30'000; ++i) rows += "1,2," + std::to_string(i * 7919) + ",1,1,Terminated,50,0.01\n";
  write_archive(scratch.path("whole"), ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP, {{"x", rows}});
  const std::string whole = read_file(scratch.path("whole"));
  for (const std::size_t size : {whole.size() / 100, whole.size() * 3 / 4}) {
    EXPECT_THAT(input_error([&] { read(whole.substr(0, size)); }), HasSubstr("damaged or cut short"));
  }
  for (const int format : {ARCHIVE_FORMAT_RAW, ARCHIVE_FORMAT_TAR_USTAR}) {
    write_archive(scratch.path("whole"), format, ARCHIVE_FILTER_GZIP, {{"batch_task.csv", rows}});
    std::string bytes = read_file(scratch.path("whole"));
    bytes[bytes.size() - 6] ^= 1;  // in the checksum, so all still inflates
    EXPECT_THAT(input_error([&] { read(bytes); }), HasSubstr("fails its check"));
  }
}

TEST_F(Alibaba, MachineTablesAreCutIntoClustersByNumber) {
  const std::string events = scratch.write(
      "2017", "0,3,add,,32,1,1\n0,1,add,,64,0.5,1\n9,1,softerror,disk,0,0,0\n0,2,add,,64,0.5,1\n");
  const Federation federation = load_federation(events, {2, {}});
  EXPECT_EQ(federation.clusters.at(0).capacity(), amount(64, 128));
  EXPECT_EQ(federation.clusters.at(1).capacity(), amount(96, 384));
  EXPECT_EQ(load_federation(events, {1, 2}).capacity(), amount(128, 256));
  EXPECT_THAT(input_error([&] { load_federation(events, {4, {}}); }),
              HasSubstr("3 machines cannot make 4 clusters"));
  EXPECT_THAT(input_error([&] { load_workload(events); }), HasSubstr("pass it as --federation"));

  const std::string meta =
      scratch.write("2018", "m_1,0,5,6,96,100,USING\nm_1,70,5,6,96,100,USING\nm_2,0,5,6,96,50,USING\n");
  EXPECT_EQ(load_federation(meta).capacity(), amount(192, 384));
  EXPECT_THAT(input_error([&] {
                load_federation(scratch.write("bad", "m_1,0,5,6,96,100,USING\nm_2,0,5,6,-1,1,USING\n"));
              }),
              HasSubstr("bad:2: the row"));
  EXPECT_THAT(
      input_error([&] { load_federation(scratch.write("bad", "0,1,add,,64,0.5\n0,2,add,,64,0.5,1\n")); }),
      HasSubstr("bad:1: the row"));
}

TEST(RealTraces, HaveTheKnownCounts) {
  if (real_traces().empty()) GTEST_SKIP() << "FEDSCHED_TRACES is not set";
  const Workload workload = load_workload(real_traces() / "alibaba-v2017/batch_task.csv.gz");
  EXPECT_EQ(workload.jobs.size(), 11'625);
  EXPECT_EQ(workload.tasks(), 66'836);
  EXPECT_THAT(workload.skipped, ElementsAre(Pair("begun before the trace", 167),
                                            Pair("not Terminated", 13'540), Pair("without demands", 10)));
  EXPECT_EQ(load_federation(real_traces() / "alibaba-v2017/server_event.csv").node_count(), 1313);
  EXPECT_EQ(load_federation(real_traces() / "alibaba-v2018/machine_meta.csv").node_count(), 4034);
  EXPECT_FALSE(load_workload(real_traces() / "alibaba-v2018/batch_task_sample.csv")
                   .skipped.contains("in a job with a dependency cycle"));
}

}  // namespace
}  // namespace fedsched
