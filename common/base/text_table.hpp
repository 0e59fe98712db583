#pragma once

#include <string>
#include <vector>

namespace fedsched {

/// A Table is rows of text cells, the header row first. Commands print it, and reports turn it into HTML.
using Table = std::vector<std::vector<std::string>>;

/// Lays a table out for a terminal: the first `text_columns` columns aligned left, and the others right.
std::string align(const Table& table, std::size_t text_columns = 1);

}  // namespace fedsched
