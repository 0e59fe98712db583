#include "traces/csv.hpp"

#include <algorithm>

#include "common/quantity.hpp"
#include "common/text.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

void split_plain(std::string_view text, char separator, Cells& cells) {
  cells.clear();
  std::size_t begin = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != separator) continue;
    cells.push_back(trim(text.substr(begin, at - begin)));
    begin = at + 1;
  }
  cells.push_back(trim(text.substr(begin)));
}

}  // namespace

bool CsvReader::next() {
  while (const std::optional<std::string_view> text = text_.next_line()) {
    line_ = text_.line();
    if (text->find('"') == kNone) {
      split_plain(*text, ',', cells_);
    } else {
      split_quoted(*text);
    }
    if (!std::ranges::all_of(cells_, &std::string_view::empty)) return true;
  }
  return false;
}

void CsvReader::split_quoted(std::string_view text) {
  unquoted_.clear();
  for (;;) {
    std::string& cell = unquoted_.emplace_back();
    if (trim(text).starts_with('"')) {
      text = read_quoted(text.substr(text.find('"') + 1), cell);
      if (const std::string_view stray = trim(text.substr(0, text.find(','))); !stray.empty()) {
        throw error(quote(stray) + " follows a closing quote; write a quote inside a cell as two");
      }
    } else {
      cell = trim(text.substr(0, text.find(',')));
    }
    const std::size_t comma = text.find(',');
    if (comma == kNone) break;
    text.remove_prefix(comma + 1);
  }
  cells_.assign(unquoted_.begin(), unquoted_.end());
}

std::string_view CsvReader::read_quoted(std::string_view text, std::string& cell) {
  for (;;) {
    const std::size_t mark = text.find('"');
    cell += text.substr(0, mark);
    if (mark == kNone) {
      const std::optional<std::string_view> more = text_.next_line();
      if (!more || cell.size() > TextReader::kLongestLine)
        throw error("a quote opens here and never closes; close it");
      cell += '\n';
      text = *more;
    } else if (text.substr(mark).starts_with("\"\"")) {
      cell += '"';
      text.remove_prefix(mark + 2);
    } else {
      return text.substr(mark + 1);
    }
  }
}

std::vector<Cells> sample_rows(std::string_view text) {
  constexpr std::size_t kRows = 20;
  Cells lines;
  split_plain(text, '\n', lines);
  std::erase(lines, "");
  lines.resize(std::min(lines.size(), kRows));
  std::vector<Cells> rows;
  for (const std::string_view line : lines) {
    split_plain(line, ',', rows.emplace_back());
    for (std::string_view& cell : rows.back()) {
      if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
        cell = cell.substr(1, cell.size() - 2);
    }
  }
  return rows;
}

bool is_header(const Cells& cells) {
  return std::ranges::none_of(cells, [](std::string_view cell) { return to_number(cell).has_value(); });
}

std::string csv_cell(std::string_view text) {
  if (text.find_first_of(",\"\r\n") == kNone && trim(text) == text) return std::string(text);
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace fedsched
