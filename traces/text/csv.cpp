#include "traces/text/csv.hpp"

#include <algorithm>
#include <map>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

void split_plain(std::string_view text, char separator, Cells& cells) {
  cells.clear();
  std::size_t begin = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != separator) continue;
    if (cells.size() == CsvReader::kMostCells) break;
    cells.push_back(trim(text.substr(begin, at - begin)));
    begin = at + 1;
  }
  cells.push_back(trim(text.substr(begin)));
}

constexpr std::size_t kSampleRows = 30;

/// A quoted heading may have line breaks in it. A quote that is not closed soon is taken for a letter.
std::size_t end_of_row(std::string_view text) {
  constexpr std::size_t kFurthest = 2048;
  const std::size_t first = std::min(text.find('\n'), text.size());
  bool quoted = false;
  for (std::size_t at = 0; at < std::min(text.size(), first + kFurthest); ++at) {
    if (text[at] == '"') quoted = !quoted;
    if (text[at] == '\n' && !quoted) return at;
  }
  return first;
}

Cells first_lines(std::string_view text, std::size_t count) {
  Cells lines;
  while (!text.empty() && lines.size() < count) {
    const std::size_t end = end_of_row(text);
    if (!trim(text.substr(0, end)).empty()) lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

/// Splits a line leniently and without copying, so a doubled quote stays doubled.
Cells split_roughly(std::string_view line, char separator) {
  Cells cells;
  bool quoted = false;
  for (std::size_t begin = 0, at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"' && trim(line.substr(begin)).starts_with('"')) quoted = !quoted;
    if (at < line.size() && (quoted || line[at] != separator)) continue;
    const std::string_view cell = trim(line.substr(begin, at - begin));
    cells.push_back(cell.size() >= 2 && cell.front() == '"' && cell.back() == '"'
                        ? cell.substr(1, cell.size() - 2)
                        : cell);
    begin = at + 1;
  }
  return cells;
}

/// Picks the separator that gives the most rows the same width, and among those the widest rows. A header,
/// which has no decimal commas, settles the choice.
char separator_of(std::string_view text) {
  const Cells lines = first_lines(text, kSampleRows);
  // sacct escapes no bar in a job's name, so its rows need not agree.
  if (!lines.empty() && (lines.front().find("JobID|") != kNone || lines.front().find("|JobID") != kNone))
    return '|';
  char best = ',';
  std::pair<std::size_t, std::size_t> highest;
  for (const char separator : {',', ';', '\t', '|'}) {
    std::map<std::size_t, std::size_t> rows_by_width;
    for (const std::string_view line : lines) ++rows_by_width[split_roughly(line, separator).size()];
    for (const auto& [width, rows] : rows_by_width) {
      // No table here has fewer than three columns.
      if (width < 3 || std::pair(rows, width) <= highest) continue;
      highest = {rows, width};
      best = separator;
    }
  }
  return best;
}

/// A data frame without names for its columns writes 0,1,2,... above them. Gives how many cells, 0 or 1, come
/// before those and number the rows; nothing for any other text.
std::optional<std::size_t> frame_margin(std::string_view text, char separator) {
  const Cells lines = first_lines(text, 1);
  const Cells cells = split_roughly(lines.empty() ? "" : lines.front(), separator);
  const std::size_t margin = cells.front().empty() ? 1 : 0;
  for (std::size_t i = margin; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i - margin)) return std::nullopt;
  }
  return cells.size() >= 3 ? std::optional(margin) : std::nullopt;
}

bool starts_formula(std::string_view text, std::size_t at) {
  if (std::string_view("=+-@").find(text[at]) == kNone) return false;
  const std::size_t before = at == 0 ? kNone : text.find_last_not_of(" \"", at - 1);
  // With another separator than the comma, a spreadsheet splits there whether or not the cell is quoted.
  return before == kNone || std::string_view(";\t\r\n").find(text[before]) != kNone;
}

}  // namespace

CsvReader::CsvReader(TextReader& text)
    : text_(text), separator_(separator_of(text.peek())), sample_(text.peek()), marks_(separator_) {
  if (const std::optional<std::size_t> margin = frame_margin(sample_, separator_)) {
    next();
    margin_ = *margin;
  }
}

std::vector<Cells> CsvReader::sample() const { return sample_rows(sample_); }

void CsvReader::expect_numbers(std::size_t position, std::string name) {
  numbers_.push_back({position, std::move(name), {}});
  Cells lines = first_lines(sample_, sample_.size());
  if (lines.size() > kSampleRows) lines.pop_back();  // it may be cut short
  for (const std::string_view line : lines) {
    if (const Cells cells = split_roughly(line, separator_); position + margin_ < cells.size())
      marks_.learn(cells[position + margin_]);
  }
}

void CsvReader::make_numbers_plain() {
  for (auto& [position, name, plain] : numbers_) {
    try {
      std::optional<std::string> changed =
          position < cells_.size() ? marks_.plain(cells_[position]) : std::nullopt;
      if (changed) cells_[position] = plain = std::move(*changed);
    } catch (const InputError& problem) {
      throw error(name + " " + problem.what());
    }
  }
}

bool CsvReader::next() {
  while (const std::optional<std::string_view> text = text_.next_line()) {
    line_ = text_.line();
    const bool quoted = has_quotes_ && text->find('"') != kNone;
    quoted ? split_quoted(*text) : split_plain(*text, separator_, cells_);
    if (cells_.size() > kMostCells)
      throw error("the row has more than " + with_commas(kMostCells) + " cells; check the file");
    if (margin_ > 0) cells_.erase(cells_.begin());
    if (quoted || separator_ != ',') make_numbers_plain();
    if (!std::ranges::all_of(cells_, &std::string_view::empty)) return true;
  }
  return false;
}

void CsvReader::split_quoted(std::string_view text) {
  unquoted_.clear();
  while (unquoted_.size() <= kMostCells) {
    std::string& cell = unquoted_.emplace_back();
    if (trim(text.substr(0, text.find(separator_))).starts_with('"')) {
      text = read_quoted(text.substr(text.find('"') + 1), cell);
      if (const std::string_view stray = trim(text.substr(0, text.find(separator_))); !stray.empty()) {
        throw error(quote(stray) + " follows a closing quote; write a quote inside a cell as two");
      }
    } else {
      cell = trim(text.substr(0, text.find(separator_)));
    }
    const std::size_t end = text.find(separator_);
    if (end == kNone) break;
    text.remove_prefix(end + 1);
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
  const char separator = separator_of(text);
  std::vector<Cells> rows;
  const std::optional<std::size_t> margin = frame_margin(text, separator);
  for (const std::string_view line : first_lines(text, kSampleRows)) {
    Cells& cells = rows.emplace_back(split_roughly(line, separator));
    if (margin.value_or(0) > 0 && cells.size() > 1) cells.erase(cells.begin());
  }
  if (margin) rows.erase(rows.begin());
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

bool looks_like_formula(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_formula(text, at)) return true;
  }
  return false;
}

std::string spreadsheet_cell(std::string_view text) {
  std::string harmless;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_formula(text, at)) harmless += '\'';
    harmless += text[at];
  }
  return csv_cell(harmless);
}

}  // namespace fedsched
