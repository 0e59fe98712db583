// A Schema describes a kind of store as the ordered list of migrations that build it.
//
// A store's version is the number of migrations that it has had. A new store has had none and goes through
// them all, so it cannot differ from an upgraded one. To change a store, append a Migration to its list.
// Never edit, reorder or remove one that has been released.
#pragma once

#include <cstdint>
#include <span>

namespace fedsched {

class Database;

/// A Migration takes a store from one version to the next. All that a store lacks run in one transaction,
/// which they cannot end themselves.
struct Migration {
  /// Any number of statements, which run first.
  const char* sql = "";
  /// Does what SQL cannot, such as decoding a blob into a new column; may be null. It sees the tables of its
  /// own version, so it must use its own SQL and not a class such as JobStore, which expects the latest.
  void (*convert)(Database&) = nullptr;
};

struct Schema {
  /// What messages call the store, such as "job store".
  const char* name;
  /// SQLite's application id, which tells this kind of store from other databases.
  std::int32_t application;
  std::span<const Migration> migrations;
  /// What to do about a store that is damaged.
  const char* remedy = "restore it from a backup";

  [[nodiscard]] int version() const { return static_cast<int>(migrations.size()); }
};

}  // namespace fedsched
