#include "common/storage/database.hpp"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <unordered_map>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/storage/migration.hpp"

namespace fedsched {
namespace {

SQLite::Database connect(const std::string& path, int flags) {
  constexpr int kBusyMilliseconds = 5000;
  return {path, flags | SQLite::OPEN_NOMUTEX, kBusyMilliseconds};
}

bool means_damage(const SQLite::Exception& problem) {
  return problem.getErrorCode() == SQLITE_NOTADB || problem.getErrorCode() == SQLITE_CORRUPT;
}

std::string describe_damage(const std::string& path, const Schema& schema, const char* detail) {
  return fmt::format("{}: this is no intact {} ({}); {}", path, schema.name, detail, schema.remedy);
}

[[noreturn]] void fail_to_open(const std::string& path, const Schema& schema,
                               const SQLite::Exception& problem) {
  if (means_damage(problem)) throw InputError(describe_damage(path, schema, problem.what()));
  throw StoreError(fmt::format("{}: {}", path, problem.what()));
}

}  // namespace

std::int64_t SqlRow::integer(const char* column) const { return statement_.getColumn(column).getInt64(); }
double SqlRow::real(const char* column) const { return statement_.getColumn(column).getDouble(); }

std::string SqlRow::bytes(const char* column) const { return statement_.getColumn(column).getString(); }

struct Database::State {
  State(std::string file, const Schema& kind, int flags)
      : path(std::move(file)), schema(kind), connection(connect(path, flags)) {}

  [[nodiscard]] bool in_transaction() const { return sqlite3_get_autocommit(connection.getHandle()) == 0; }

  void run(const char* sql, Values values, const std::function<void(const SqlRow&)>& visit) {
    try {
      SQLite::Statement& statement = statements.try_emplace(sql, connection, sql).first->second;
      const std::unique_ptr<SQLite::Statement, void (*)(SQLite::Statement*)> reset(
          &statement, [](SQLite::Statement* used) { used->tryReset(); });
      int position = 0;
      for (const SqlValue& each : values) bind(statement, ++position, each);
      while (statement.executeStep()) {
        if (visit) visit(SqlRow(statement));
      }
    } catch (const SQLite::Exception& problem) {
      if (means_damage(problem))
        throw StoreError(describe_damage(path, schema, problem.what()), /*is_damage=*/true);
      throw StoreError(fmt::format("{}: {}", path, problem.what()));
    }
  }

  static void bind(SQLite::Statement& statement, int position, const SqlValue& each) {
    if (const auto* number = std::get_if<std::int64_t>(&each.value)) {
      statement.bind(position, *number);
    } else if (const auto* real = std::get_if<double>(&each.value)) {
      statement.bind(position, *real);
    } else if (const auto* text = std::get_if<const std::string*>(&each.value)) {
      statement.bindNoCopy(position, **text);
    } else if (const auto* blob = std::get_if<Blob>(&each.value)) {
      statement.bindNoCopy(position, blob->bytes.empty() ? "" : blob->bytes.data(),
                           static_cast<int>(blob->bytes.size()));
    } else {
      statement.bind(position);
    }
  }

  /// Opens the store itself, and upgrades it if it is older.
  void open_for_writing(Database& owner) {
    // Closing moves a crashed writer's log into the file, which must not happen to a store that is refused.
    std::error_code absent;
    const std::uintmax_t logged = std::filesystem::file_size(
        std::string(sqlite3_db_filename(connection.getHandle(), "main")) + "-wal", absent);
    keep_log_on_close(!absent && logged > 0);
    migrate(owner, connection, schema, path);
    keep_log_on_close(false);
    connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -16384");
  }

  /// Reads an older store through an upgraded copy, in a temporary file that SQLite keeps private and
  /// deletes.
  void open_for_reading(Database& owner) {
    if (checked_version(connection, schema, path) == schema.version()) return;
    SQLite::Database copy = connect("", SQLite::OPEN_READWRITE);
    if (const int result = SQLite::Backup(copy, connection).executeStep(); result != SQLITE_DONE)
      throw SQLite::Exception(sqlite3_errstr(result), result);
    connection = std::move(copy);
    migrate(owner, connection, schema, path);
    connection.exec("PRAGMA query_only = ON");
  }

  void keep_log_on_close(bool keep) const {
    sqlite3_db_config(connection.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep ? 1 : 0, nullptr);
  }

  std::string path;
  Schema schema;
  SQLite::Database connection;
  std::unordered_map<const char*, SQLite::Statement> statements;
};

Database::Database(const std::string& path, const Schema& schema, Access access) {
  std::error_code absent;
  if (std::filesystem::file_size(path, absent) == 0)
    throw InputError(describe_damage(path, schema, "the file is empty"));
  try {
    if (access == Access::kRead) {
      state_ = std::make_unique<State>(path, schema, SQLite::OPEN_READONLY);
      state_->open_for_reading(*this);
      return;
    }
    if (absent == std::errc::no_such_file_or_directory && path != ":memory:") create(path, schema);
    state_ = std::make_unique<State>(path, schema, SQLite::OPEN_READWRITE);
    state_->open_for_writing(*this);
  } catch (const SQLite::Exception& problem) {
    fail_to_open(path, schema, problem);
  }
}

// The store gets its name only once it is whole, so an empty file is never one that a crash has left.
void Database::create(const std::string& path, const Schema& schema) {
  const std::string draft = path + ".new";
  for (const std::string& leftover :
       {draft, draft + "-journal", path + "-wal", path + "-shm", path + "-journal"})
    ::unlink(leftover.c_str());
  // Jobs may hold secrets. SQLite gives its other files this one's permissions.
  ::mknod(draft.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0);
  state_ = std::make_unique<State>(draft, schema, SQLite::OPEN_READWRITE);
  migrate(*this, state_->connection, schema, path);
  state_.reset();
  rename_durably(draft, path);
}

Database::~Database() = default;

void Database::change(const char* sql, Values values) {
  if (!state_->in_transaction()) state_->run("BEGIN IMMEDIATE", {}, {});
  state_->run(sql, values, {});
}

void Database::query(const char* sql, Values values, const std::function<void(const SqlRow&)>& visit) const {
  state_->run(sql, values, visit);
}

std::optional<std::string> Database::get(const std::string& key) const {
  std::optional<std::string> value;
  query("SELECT value FROM meta WHERE key = ?", {key},
        [&](const SqlRow& row) { value = row.bytes("value"); });
  return value;
}

void Database::put(const std::string& key, std::string_view value) {
  change("REPLACE INTO meta (key, value) VALUES (?, ?)", {key, Blob{value}});
}

void Database::commit() {
  if (state_->in_transaction()) state_->run("COMMIT", {}, {});
}

void Database::roll_back() {
  if (state_->in_transaction()) state_->run("ROLLBACK", {}, {});
}

void copy_store(const std::string& path, const Schema& schema, const std::string& copy) {
  std::optional<SQLite::Database> connection;
  try {
    checked_version(connection.emplace(connect(path, SQLite::OPEN_READONLY)), schema, path);
  } catch (const SQLite::Exception& problem) {
    fail_to_open(path, schema, problem);
  }
  try {
    SQLite::Statement vacuum(*connection, "VACUUM INTO ?");
    vacuum.bind(1, copy);
    vacuum.exec();
  } catch (const SQLite::Exception& problem) {
    throw StoreError(fmt::format("{}: {}", path, problem.what()));
  }
}

}  // namespace fedsched
