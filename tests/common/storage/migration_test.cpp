// These tests upgrade a small store of notes, with one test for each way in which that can fail.
#include <sys/resource.h>

#include <csignal>

#include "common/base/files.hpp"
#include "common/storage/database.hpp"
#include "tests/common/base/sync_spy.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;
using testing::ExitedWithCode;
using testing::ThrowsMessage;

constexpr int kCrashed = 9;

/// The column `text` of a query's rows.
std::vector<std::string> texts(const Database& database,
                               const char* sql = "SELECT text FROM notes ORDER BY id") {
  std::vector<std::string> all;
  database.query(sql, {}, [&](const SqlRow& row) { all.push_back(row.bytes("text")); });
  return all;
}

void quote_notes(Database& database) {
  for (const std::string& text : texts(database))
    database.change("UPDATE notes SET quoted = ? WHERE text = ?", {"<" + text + ">", text});
}

constexpr std::array kNoteMigrations = {
    Migration{"CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT NOT NULL)"},
    Migration{"ALTER TABLE notes ADD COLUMN quoted TEXT", quote_notes},
    Migration{"UPDATE notes SET text = quoted; ALTER TABLE notes DROP COLUMN quoted; CREATE TABLE tags (tag "
              "TEXT)"}};

Schema notes(std::size_t version) { return {"note store", 7, std::span(kNoteMigrations).first(version)}; }

class Migrations : public testing::Test {
 protected:
  Migrations() {
    Database first(store, notes(1));
    add_note(first, "a");
  }

  static void add_note(Database& database, const std::string& text) {
    database.change("INSERT INTO notes (text) VALUES (?)", {text});
    database.commit();
  }

  /// Opens the store with a schema whose second migration is sound, and whose third is `last`.
  void upgrade_with(const Migration& last) const {
    const std::array migrations = {kNoteMigrations[0], kNoteMigrations[1], last};
    const Database database(store, {"note store", 7, migrations});
  }

  /// Leaves the note "b" committed in the write-ahead log alone.
  void crash_after_a_commit(std::size_t version) const {
    const auto crash = [&] {
      Database database(store, notes(version));
      add_note(database, "b");
      std::_Exit(kCrashed);
    };
    EXPECT_EXIT(crash(), ExitedWithCode(kCrashed), "");
  }

  static std::vector<std::string> read_as(const std::string& path, std::size_t version) {
    return texts(Database(path, notes(version), Database::Access::kRead));
  }

  void expect_failure(const Migration& last, const std::string& why) const {
    const std::string before = read_file(store);
    EXPECT_THAT([&] { upgrade_with(last); },
                ThrowsMessage<StoreError>(
                    AllOf(HasSubstr("cannot upgrade this note store from version 1 to 3"), HasSubstr(why))));
    EXPECT_TRUE(read_file(store) == before);
    EXPECT_THAT(read_as(store, 1), ElementsAre("a"));
  }

  /// The copies and drafts beside the store.
  [[nodiscard]] std::vector<std::string> copies() const {
    std::vector<std::string> names = scratch.list();
    std::erase_if(names, [](const std::string& name) {
      return name == "db" || name.ends_with("-wal") || name.ends_with("-shm");
    });
    return names;
  }

  Scratch scratch;
  std::string store = scratch.path("db");
};

TEST_F(Migrations, RunInOrderAndOnlyOnce) {
  EXPECT_THAT(texts(Database(store, notes(3))), ElementsAre("<a>"));
  EXPECT_THAT(texts(Database(store, notes(3))), ElementsAre("<a>"));
  EXPECT_THAT(copies(), ElementsAre("db.v1.bak"));
}

TEST_F(Migrations, GiveANewStoreTheSameTablesAndNoCopy) {
  const char* const tables = "SELECT sql AS text FROM sqlite_master ORDER BY name";
  const Database fresh(scratch.path("new"), notes(3));
  EXPECT_THAT(copies(), ElementsAre("new"));
  EXPECT_EQ(texts(fresh, tables), texts(Database(store, notes(3)), tables));
}

TEST_F(Migrations, TheCopyIsPrivateAndHasWhatOnlyTheLogHeld) {
  crash_after_a_commit(1);
  EXPECT_THAT(texts(Database(store, notes(3))), ElementsAre("<a>", "<b>"));
  EXPECT_THAT(read_as(store + ".v1.bak", 1), ElementsAre("a", "b"));
  EXPECT_EQ(fs::status(store + ".v1.bak").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Migrations, ARestoredCopyIsUpgradedAgainAndTheFirstCopyStays) {
  upgrade_with({});
  fs::copy_file(store + ".v1.bak", store, fs::copy_options::overwrite_existing);
  expect_failure({"nonsense"}, "syntax error");
  crash_after_a_commit(1);
  EXPECT_THAT(texts(Database(store, notes(3))), ElementsAre("<a>", "<b>"));
  EXPECT_THAT(read_as(store + ".v1.bak", 1), ElementsAre("a"));
  // The latest numbered copy sorts just before the first copy.
  EXPECT_THAT(read_as(scratch.path(copies().at(copies().size() - 2)), 1), ElementsAre("a", "b"));
}

TEST_F(Migrations, BadSqlUndoesTheEarlierMigrationsToo) {
  expect_failure({"DROP TABLE absent"}, "no such table");
}

TEST_F(Migrations, AnExceptionUndoesThem) {
  expect_failure({"DELETE FROM notes", [](Database& /*database*/) { throw std::runtime_error("bad blob"); }},
                 "bad blob");
}

TEST_F(Migrations, NoneCanCommitHalfWay) {
  expect_failure({"DELETE FROM notes; COMMIT"}, "not authorized");
  expect_failure({"DELETE FROM notes", [](Database& database) { database.commit(); }}, "not authorized");
}

TEST_F(Migrations, AFullDiskUndoesThem) {
  expect_failure({"PRAGMA max_page_count = 8; UPDATE notes SET text = zeroblob(100000)"}, "full");
}

TEST_F(Migrations, RepeatedFailuresKeepOneCopy) {
  for (int restart = 0; restart < 3; ++restart) expect_failure({"nonsense"}, "syntax error");
  EXPECT_THAT(copies(), ElementsAre("db.v1.bak"));
}

TEST_F(Migrations, NoneRunsIfTheCopyCannotBeSynced) {
  const SyncSpy spy([](const fs::path& path) { return path.extension() == ".part" ? ENOSPC : 0; });
  expect_failure({}, "cannot write");
  EXPECT_THAT(copies(), IsEmpty());
}

TEST_F(Migrations, NoneRunsIfTheCopyDoesNotFit) {
  constexpr rlim_t kRoom = 100'000;
  {
    Database database(store, notes(1));
    add_note(database, std::string(2 * kRoom, 'x'));
  }
  const auto upgrade_with_little_room = [&] {
    const rlimit limit{kRoom, kRoom};
    std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &limit);
    try {
      upgrade_with({});
    } catch (const StoreError&) {
      std::_Exit(1);
    }
  };
  EXPECT_EXIT(upgrade_with_little_room(), ExitedWithCode(1), "");
  EXPECT_THAT(copies(), IsEmpty());
  EXPECT_EQ(read_as(store, 1).size(), 2U);
}

TEST_F(Migrations, ACrashAtAnyStageLeavesTheOldStoreAndTheNextStartUpgradesIt) {
  // The stages are the copy's sync, its folder's sync, and the last migration.
  for (const int stage : {1, 2, 3}) {
    const auto crash = [&] {
      int syncs = 0;
      const SyncSpy spy([&](const fs::path& /*path*/) {
        if (++syncs == stage) std::_Exit(kCrashed);
        return 0;
      });
      upgrade_with({"DELETE FROM notes", [](Database& /*database*/) { std::_Exit(kCrashed); }});
    };
    EXPECT_EXIT(crash(), ExitedWithCode(kCrashed), "");
    EXPECT_EQ(fs::exists(store + ".v1.bak"), stage > 1);
    EXPECT_THAT(read_as(store, 1), ElementsAre("a"));
  }
  EXPECT_THAT(texts(Database(store, notes(3))), ElementsAre("<a>"));
  EXPECT_THAT(copies(), ElementsAre("db.v1.bak"));
  EXPECT_THAT(read_as(store + ".v1.bak", 1), ElementsAre("a"));
}

TEST_F(Migrations, AReaderSeesAnOlderStoreUpgradedAndLeavesItAlone) {
  crash_after_a_commit(1);
  const std::string before = read_file(store) + read_file(store + "-wal");
  {
    Database reader(store, notes(3), Database::Access::kRead);
    EXPECT_THAT(texts(reader), ElementsAre("<a>", "<b>"));
    EXPECT_THROW(add_note(reader, "c"), StoreError);
  }
  EXPECT_TRUE(read_file(store) + read_file(store + "-wal") == before);
  EXPECT_THAT(copies(), IsEmpty());
}

TEST_F(Migrations, ABackupOfAnOlderStoreKeepsItsVersion) {
  const std::string backup = scratch.write("backup", "");
  copy_store(store, notes(3), backup);
  EXPECT_THAT(read_as(backup, 1), ElementsAre("a"));
}

TEST_F(Migrations, ANewerStoreIsRefusedOnEveryPathAndNotEvenCheckpointed) {
  crash_after_a_commit(3);
  const std::string before = read_file(store) + read_file(store + "-wal");
  const auto refusal =
      HasSubstr("this note store has version 3, and this fedsched knows 2; upgrade fedsched");
  EXPECT_THAT(input_error([&] { Database(store, notes(2)).commit(); }), refusal);
  EXPECT_THAT(input_error([&] { read_as(store, 2); }), refusal);
  EXPECT_THAT(input_error([&] { copy_store(store, notes(2), scratch.path("backup")); }), refusal);
  EXPECT_TRUE(read_file(store) + read_file(store + "-wal") == before);
  EXPECT_THAT(copies(), ElementsAre("db.v1.bak"));
}

}  // namespace
}  // namespace fedsched
