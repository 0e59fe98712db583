// These tests check what is synced, in which order, and what a failed sync leaves behind.
#include "common/base/files.hpp"
#include "common/storage/state_folder.hpp"
#include "local/executors/process/run_file.hpp"
#include "tests/common/base/sync_spy.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;
using testing::UnorderedElementsAre;

class DurableFiles : public testing::Test {
 protected:
  /// Each sync that `action` makes, as "WHAT IS SYNCED; what `target` holds at that moment".
  std::vector<std::string> syncs_of(const std::function<void()>& action) const {
    std::vector<std::string> syncs;
    const SyncSpy spy([&](const fs::path& path) {
      const std::string what = fs::is_directory(path)
                                   ? "folder " + fs::relative(path, scratch.path(".")).string()
                                   : "file of " + read_file(path);
      syncs.push_back(what + "; " + (fs::exists(target) ? read_file(target) : "absent"));
      return 0;
    });
    action();
    return syncs;
  }

  Scratch scratch;
  std::string target = scratch.path("target");
};

TEST_F(DurableFiles, ContentIsSyncedBeforeTheRenameAndTheFolderAfter) {
  write_file(target, "old");
  EXPECT_THAT(syncs_of([&] { write_file(target, "new"); }), ElementsAre("file of new; old", "folder .; new"));
  const std::string draft = scratch.write("draft", "newer");
  EXPECT_THAT(syncs_of([&] { rename_durably(draft, target); }),
              ElementsAre("file of newer; new", "folder .; newer"));
}

TEST_F(DurableFiles, EachNewFolderIsSyncedInItsParent) {
  EXPECT_THAT(syncs_of([&] { write_file(scratch.path("a/b/file"), "x"); }),
              UnorderedElementsAre("folder .; absent", "folder a; absent", "file of x; absent",
                                   "folder a/b; absent"));
  EXPECT_THAT(syncs_of([&] { StateFolder(scratch.path("s")).create(); }),
              testing::IsSupersetOf({"folder .; absent", "folder s; absent", "folder s/keys; absent"}));
}

TEST_F(DurableFiles, ASecretIsOnTheDiskBeforeItIsUsed) {
  EXPECT_THAT(syncs_of([&] { load_or_create_secret(target, "key"); }),
              ElementsAre("file of key\n; absent", "folder .; key\n"));
  EXPECT_THAT(scratch.list(), ElementsAre("target"));
}

TEST_F(DurableFiles, LinkingReplacesNothing) {
  write_file(target, "first");
  EXPECT_FALSE(link_durably(scratch.write("draft", "second"), target));
  EXPECT_EQ(read_file(target), "first");
}

TEST_F(DurableFiles, AFailedSyncOfTheContentIsReportedAndKeepsTheOldFile) {
  write_file(target, "old");
  const SyncSpy spy([](const fs::path& /*path*/) { return EIO; });
  EXPECT_THROW(write_file(target, "new"), std::system_error);
  EXPECT_THROW(load_or_create_secret(scratch.path("token"), "key"), std::system_error);
  EXPECT_EQ(read_file(target), "old");
  EXPECT_THAT(scratch.list(), ElementsAre("target"));
}

TEST_F(DurableFiles, AFailedSyncOfTheFolderIsReported) {
  const SyncSpy spy([](const fs::path& path) { return fs::is_directory(path) ? EROFS : 0; });
  EXPECT_THROW(write_file(target, "new"), std::system_error);
}

TEST_F(DurableFiles, WhatCannotSyncIsWrittenAllTheSame) {
  EXPECT_NO_THROW(write_file("/dev/null", "new"));
  const SyncSpy spy([](const fs::path& /*path*/) { return EINVAL; });
  write_file(target, "new");
  EXPECT_EQ(read_file(target), "new");
}

TEST_F(DurableFiles, AnInterruptedSyncIsRepeated) {
  int calls = 0;
  const SyncSpy spy([&](const fs::path& /*path*/) { return ++calls == 1 ? EINTR : 0; });
  write_file(target, "new");
  EXPECT_EQ(calls, 3);
}

TEST_F(DurableFiles, TheSupervisorSyncsARunsFoldersAndTheAgentsLoopSyncsNothing) {
  fs::create_directories(scratch.path("runs/1.1"));
  const std::string run = scratch.path("runs/1.1/0.0.1.run");
  const auto agent = [&] {
    write_lease(scratch.path("lease"), 7);
    write_request(run, {});
  };
  EXPECT_THAT(syncs_of(agent), IsEmpty());
  EXPECT_EQ(read_lease(scratch.path("lease")), 7);
  EXPECT_THAT(syncs_of([&] { record_start(run, 42); }),
              ElementsAre("folder runs/1.1; absent", "folder runs; absent"));
  EXPECT_EQ(read_status(run).supervisor, 42);
}

}  // namespace
}  // namespace fedsched
