// A Database is the SQLite file in which a live agent keeps what must outlast it. This interface keeps the
// library's headers out of the rest of the project.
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

#include "common/storage/schema.hpp"

namespace SQLite {  // NOLINT(readability-identifier-naming): the library's name
class Statement;
}

namespace fedsched {

/// A store could not be read or written, as on a full disk. Unless it is damaged, what was committed is
/// intact.
class StoreError : public std::runtime_error {
 public:
  explicit StoreError(const std::string& message, bool is_damage = false)
      : std::runtime_error(message), is_damage_(is_damage) {}

  /// Whether the file's content is at fault. The message then says what to do.
  [[nodiscard]] bool is_damage() const { return is_damage_; }

 private:
  bool is_damage_;
};

/// Bytes that are not text.
struct Blob {
  std::string_view bytes;
};

/// A value for a statement's `?`. It refers to its text or bytes, and does not copy them.
struct SqlValue {
  SqlValue(std::nullptr_t) {}
  template <std::integral Number>
  SqlValue(Number number) : value(static_cast<std::int64_t>(number)) {}
  SqlValue(double number) : value(number) {}
  SqlValue(const std::string& text) : value(&text) {}
  SqlValue(Blob blob) : value(blob) {}

  std::variant<std::monostate, std::int64_t, double, const std::string*, Blob> value;
};

/// One row of a query's result. Columns are read by name, so give a computed one a name with `AS`.
class SqlRow {
 public:
  explicit SqlRow(SQLite::Statement& statement) : statement_(statement) {}

  [[nodiscard]] std::int64_t integer(const char* column) const;
  [[nodiscard]] std::uint64_t natural(const char* column) const {
    return static_cast<std::uint64_t>(integer(column));
  }
  [[nodiscard]] double real(const char* column) const;
  /// Reads text or a blob. NULL is empty.
  [[nodiscard]] std::string bytes(const char* column) const;

 private:
  SQLite::Statement& statement_;
};

/// A Database is one connection to a store, for one thread. The first change begins a transaction, which
/// lasts until `commit` or `roll_back`. Every failure of a statement is a StoreError.
///
/// Besides the tables of its Schema, every store has the table `meta`, which `get` and `put` use.
class Database {
 public:
  enum class Access : std::uint8_t { kWrite, kRead };
  using Values = std::initializer_list<SqlValue>;

  /// Opens a store. The path ":memory:" makes one without a file.
  ///
  /// kWrite creates a missing store, and upgrades an older one after keeping a copy of it (see
  /// migration.hpp). kRead never changes the store: it reads an older one through a temporary upgraded copy.
  ///
  /// Throws InputError for a file that is empty, something else or from a newer release, and StoreError if an
  /// upgrade fails. Either way the store stays as it was.
  Database(const std::string& path, const Schema& schema, Access access = Access::kWrite);
  ~Database();

  // Statements are prepared once and known by their address, so `sql` must be a literal or a static.
  void change(const char* sql, Values values = {});
  void query(const char* sql, Values values, const std::function<void(const SqlRow&)>& visit) const;

  [[nodiscard]] std::optional<std::string> get(const std::string& key) const;
  void put(const std::string& key, std::string_view value);

  /// Returns once the changes are on the disk.
  void commit();
  void roll_back();

 private:
  struct State;

  void create(const std::string& path, const Schema& schema);

  std::unique_ptr<State> state_;
};

/// Copies a store as of its last commit, in the version that it has, into the empty file `copy`, which it
/// does not sync. The store may be in use. Throws like Database's constructor.
void copy_store(const std::string& path, const Schema& schema, const std::string& copy);

}  // namespace fedsched
