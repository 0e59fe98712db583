// SQLite, behind an interface that keeps the library's headers in one file.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

namespace SQLite {  // NOLINT(readability-identifier-naming): the library's name
class Statement;
}

namespace fedsched {

/// A store could not be read or written, as on a full disk. What was committed is intact.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bytes that are not text.
struct Blob {
  std::string_view bytes;
};

/// What goes in a statement's `?`.
struct SqlValue {
  SqlValue(std::nullptr_t) {}
  template <std::integral Number>
  SqlValue(Number number) : value(static_cast<std::int64_t>(number)) {}
  SqlValue(const std::string& text) : value(&text) {}
  SqlValue(Blob blob) : value(blob) {}

  std::variant<std::monostate, std::int64_t, const std::string*, Blob> value;
};

class SqlRow {
 public:
  explicit SqlRow(SQLite::Statement& statement) : statement_(statement) {}

  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::uint64_t natural(int column) const {
    return static_cast<std::uint64_t>(integer(column));
  }
  /// Text or a blob.
  [[nodiscard]] std::string bytes(int column) const;

 private:
  SQLite::Statement& statement_;
};

/// What a store holds, and in which version.
struct Schema {
  /// For messages.
  const char* name;
  std::int32_t application;
  std::int32_t version;
  /// Makes it in an empty file.
  const char* sql;
};

/// For one thread. The first change begins a transaction, which lasts until `commit` or `roll_back`. Every
/// failure is a StoreError.
///
/// Each has the table `meta`, of values by key.
class Database {
 public:
  enum class Access : std::uint8_t { kWrite, kRead };
  using Values = std::initializer_list<SqlValue>;

  /// ":memory:" keeps nothing. Throws InputError for a file that is something else, or from a later release.
  Database(const std::string& path, const Schema& schema, Access access = Access::kWrite);
  ~Database();

  // Statements are prepared once and known by their address, so `sql` must be a literal.
  void change(const char* sql, Values values = {});
  void query(const char* sql, Values values, const std::function<void(const SqlRow&)>& visit) const;

  [[nodiscard]] std::optional<std::string> get(const std::string& key) const;
  void put(const std::string& key, std::string_view value);

  /// Returns once the changes are on the disk.
  void commit();
  void roll_back();
  /// A whole copy, as of the last commit.
  void back_up(const std::string& path) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedsched
