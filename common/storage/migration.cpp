#include "common/storage/migration.hpp"

#include <SQLiteCpp/Database.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <memory>

#include "common/base/descriptor.hpp"
#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/storage/database.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

bool have_same_bytes(const fs::path& a, const fs::path& b) {
  using Bytes = std::istreambuf_iterator<char>;
  if (!fs::is_regular_file(b) || fs::file_size(a) != fs::file_size(b)) return false;
  std::ifstream first(a, std::ios::binary);
  std::ifstream second(b, std::ios::binary);
  return first && second && std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

/// The caller holds the store's write lock. So the copy misses no commit, and a draft that exists already was
/// left by a crash.
void keep_copy(const std::string& store, const Schema& schema, int version) {
  const fs::path draft = store + ".bak.part";
  fs::remove(draft);
  checked(::mknod(draft.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0), "cannot write " + draft.string());
  const std::unique_ptr<const char, void (*)(const char*)> remove_draft(
      draft.c_str(), [](const char* name) { ::unlink(name); });
  copy_store(store, schema, draft);
  // An equal copy is enough, so an agent that fails at every restart does not fill the disk.
  fs::path copy = fmt::format("{}.v{}.bak", store, version);
  for (int number = 2; !link_durably(draft, copy) && !have_same_bytes(draft, copy); ++number)
    copy = fmt::format("{}.v{}.{}.bak", store, version, number);
}

int deny_transactions(void* /*user*/, int action, const char* /*first*/, const char* /*second*/,
                      const char* /*database*/, const char* /*trigger*/) {
  return action == SQLITE_TRANSACTION ? SQLITE_DENY : SQLITE_OK;
}

void apply_migrations(Database& database, SQLite::Database& connection,
                      std::span<const Migration> migrations) {
  sqlite3_set_authorizer(connection.getHandle(), deny_transactions, nullptr);
  for (const Migration& migration : migrations) {
    connection.exec(migration.sql);
    if (migration.convert != nullptr) migration.convert(database);
    require(sqlite3_get_autocommit(connection.getHandle()) == 0,
            "a migration hides no error that ends its transaction");
  }
  sqlite3_set_authorizer(connection.getHandle(), nullptr, nullptr);
}

}  // namespace

bool is_blank(SQLite::Database& connection) {
  return connection.execAndGet("SELECT count(*) FROM sqlite_master").getInt() == 0;
}

int checked_version(SQLite::Database& connection, const Schema& schema, const std::string& path) {
  if (connection.execAndGet("PRAGMA application_id").getInt() != schema.application)
    throw InputError(fmt::format("{}: this is no {}; check the path", path, schema.name));
  const int version = connection.execAndGet("PRAGMA user_version").getInt();
  if (version < 1 || version > schema.version())
    throw InputError(fmt::format("{}: this {} has version {}, and this fedsched knows {}; upgrade fedsched",
                                 path, schema.name, version, schema.version()));
  return version;
}

void migrate(Database& database, SQLite::Database& connection, const Schema& schema,
             const std::string& path) {
  const auto stored_version = [&] {
    return is_blank(connection) ? 0 : checked_version(connection, schema, path);
  };
  if (stored_version() == schema.version()) return;
  // After a failure, closing the connection rolls this back.
  connection.exec("PRAGMA synchronous = FULL; BEGIN IMMEDIATE");
  const int version = stored_version();  // another process may have had the lock first
  const bool is_named_file = *sqlite3_db_filename(connection.getHandle(), "main") != '\0';
  try {
    if (version == 0) {
      connection.exec(
          fmt::format("PRAGMA application_id = {};"
                      "CREATE TABLE meta (key TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID",
                      schema.application));
    } else if (version < schema.version() && is_named_file) {
      keep_copy(path, schema, version);
    }
    apply_migrations(database, connection, schema.migrations.subspan(static_cast<std::size_t>(version)));
    connection.exec(fmt::format("PRAGMA user_version = {}; COMMIT", schema.version()));
  } catch (const std::exception& problem) {
    if (version == 0) throw;
    throw StoreError(fmt::format("{}: cannot upgrade this {} from version {} to {} ({}); it is unchanged",
                                 path, schema.name, version, schema.version(), problem.what()));
  }
}

}  // namespace fedsched
