// These functions check a store's version and upgrade it to that of its Schema. Only Database uses them.
#pragma once

#include <string>

#include "common/storage/schema.hpp"

namespace SQLite {  // NOLINT(readability-identifier-naming): the library's name
class Database;
}

namespace fedsched {

/// Whether the database has no table yet.
bool is_blank(SQLite::Database& connection);

/// Returns the store's version. Throws InputError, naming `path`, for another kind of database or a store of
/// a newer release.
int checked_version(SQLite::Database& connection, const Schema& schema, const std::string& path);

/// Applies the migrations that a store or a blank database lacks, all or none. `database` is the owner of
/// `connection`.
///
/// If the connection is to a named file that holds a store, a durable copy is first kept beside it as
/// FILE.vVERSION.bak. An existing copy is never replaced: one with other content makes the new one
/// FILE.vVERSION.2.bak, and so on.
void migrate(Database& database, SQLite::Database& connection, const Schema& schema, const std::string& path);

}  // namespace fedsched
