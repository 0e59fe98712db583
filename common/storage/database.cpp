#include "common/storage/database.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <unordered_map>

#include "common/base/error.hpp"

namespace fedsched {

std::int64_t SqlRow::integer(int column) const { return statement_.getColumn(column).getInt64(); }
std::string SqlRow::bytes(int column) const { return statement_.getColumn(column).getString(); }

struct Database::State {
  State(const std::string& path, int flags) : connection(path, flags | SQLite::OPEN_NOMUTEX, 5000) {}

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
      throw StoreError(fmt::format("{}: {}", connection.getFilename(), problem.what()));
    }
  }

  static void bind(SQLite::Statement& statement, int position, const SqlValue& each) {
    if (const auto* number = std::get_if<std::int64_t>(&each.value)) {
      statement.bind(position, *number);
    } else if (const auto* text = std::get_if<const std::string*>(&each.value)) {
      statement.bindNoCopy(position, **text);
    } else if (const auto* blob = std::get_if<Blob>(&each.value)) {
      statement.bindNoCopy(position, blob->bytes.empty() ? "" : blob->bytes.data(),
                           static_cast<int>(blob->bytes.size()));
    } else {
      statement.bind(position);
    }
  }

  void open(const Schema& schema, Access access) {
    const std::string& path = connection.getFilename();
    const bool empty = connection.execAndGet("SELECT count(*) FROM sqlite_master").getInt() == 0;
    if (access == Access::kWrite && empty) {
      connection.exec(fmt::format(
          "PRAGMA journal_mode = WAL; BEGIN; PRAGMA application_id = {}; PRAGMA user_version = {};"
          "CREATE TABLE meta (key TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID; {} COMMIT",
          schema.application, schema.version, schema.sql));
    }
    if (connection.execAndGet("PRAGMA application_id").getInt() != schema.application)
      throw InputError(fmt::format("{}: this is no {}; check the path", path, schema.name));
    if (const int version = connection.execAndGet("PRAGMA user_version").getInt(); version != schema.version)
      throw InputError(fmt::format("{}: this {} has version {}, and this fedsched knows {}; upgrade fedsched",
                                   path, schema.name, version, schema.version));
    if (access == Access::kWrite)
      connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -16384");
  }

  SQLite::Database connection;
  std::unordered_map<const char*, SQLite::Statement> statements;
};

Database::Database(const std::string& path, const Schema& schema, Access access) {
  // Jobs may hold secrets. SQLite gives its other files this one's permissions.
  if (access == Access::kWrite && path != ":memory:") ::mknod(path.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0);
  try {
    state_ =
        std::make_unique<State>(path, access == Access::kWrite ? SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE
                                                               : SQLite::OPEN_READONLY);
    state_->open(schema, access);
  } catch (const SQLite::Exception& problem) {
    if (problem.getErrorCode() == SQLITE_NOTADB || problem.getErrorCode() == SQLITE_CORRUPT)
      throw InputError(fmt::format("{}: this is no intact {} ({}); restore it from a backup", path,
                                   schema.name, problem.what()));
    throw StoreError(fmt::format("{}: {}", path, problem.what()));
  }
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
  query("SELECT value FROM meta WHERE key = ?", {key}, [&](const SqlRow& row) { value = row.bytes(0); });
  return value;
}

void Database::put(const std::string& key, std::string_view value) {
  change("REPLACE INTO meta VALUES (?, ?)", {key, Blob{value}});
}

void Database::commit() {
  if (state_->in_transaction()) state_->run("COMMIT", {}, {});
}

void Database::roll_back() {
  if (state_->in_transaction()) state_->run("ROLLBACK", {}, {});
}

void Database::back_up(const std::string& path) const { state_->run("VACUUM INTO ?", {path}, {}); }

}  // namespace fedsched
