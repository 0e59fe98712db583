#include "traces/formats/sacct_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/base/text.hpp"

namespace fedsched {
namespace {

/// Users write these, and sacct does not escape the bars in them.
constexpr auto kFreeTexts = std::to_array<std::string_view>(
    {"jobname", "constraints", "submitline", "comment", "admincomment", "workdir"});
constexpr auto kMoments = std::to_array<std::string_view>({"submit", "eligible", "start", "end"});
constexpr auto kOtherFigures =
    std::to_array<std::string_view>({"jobid", "jobidraw", "elapsed", "elapsedraw", "alloccpus", "ncpus",
                                     "reqcpus", "nnodes", "allocnodes", "reqnodes", "reqmem"});
constexpr auto kWords = std::to_array<std::string_view>({"timelimit", "timelimitraw", "state", "alloctres",
                                                         "reqtres", "allocgres", "reqgres", "user", "uid",
                                                         "account", "cluster", "timelimitseconds"});

std::vector<std::string_view> known_names() {
  std::vector<std::string_view> names(kFreeTexts.begin(), kFreeTexts.end());
  names.insert(names.end(), kMoments.begin(), kMoments.end());
  names.insert(names.end(), kOtherFigures.begin(), kOtherFigures.end());
  names.insert(names.end(), kWords.begin(), kWords.end());
  return names;
}

bool is_free_text(std::string_view name) { return std::ranges::count(kFreeTexts, name) > 0; }

bool is_known(std::string_view cell) {
  return !cell.empty() && cell != "Unknown" && cell != "None" && cell != "INVALID" && cell != "0?";
}

/// Whether the cell could be this column's.
bool suits(std::string_view name, std::string_view cell) {
  if (!is_known(cell)) return true;
  const bool is_figure = cell.front() >= '0' && cell.front() <= '9';
  if (std::ranges::count(kMoments, name) > 0) return is_figure && cell.size() >= 10;
  if (name.ends_with("tres")) return cell.find('=') != std::string_view::npos;
  return name == "state" ? !is_figure : is_figure || std::ranges::count(kOtherFigures, name) == 0;
}

}  // namespace

SacctRow::SacctRow(CsvReader& csv, const ColumnNames& renamed) : csv_(csv), line_(csv.line()) {
  const std::vector<std::string_view> known = known_names();
  const Header header(csv, known, renamed);
  names_.resize(header.width());
  for (std::size_t column = 0; column < known.size(); ++column) {
    if (const std::optional<std::size_t> position = header.position(column))
      names_[*position] = known[column];
  }
  first_free_text_ = static_cast<std::size_t>(std::ranges::find_if(names_, is_free_text) - names_.begin());
}

bool SacctRow::ends_like_a_row() const {
  if (pieces_.size() < names_.size()) return false;
  auto piece = pieces_.rbegin();
  for (auto name = names_.rbegin(); !is_free_text(*name); ++name, ++piece) {
    if (!suits(*name, *piece)) return false;
  }
  return true;
}

bool SacctRow::continues_row() const {
  if (csv_.separator() != '|' || first_free_text_ == names_.size()) return false;
  const Cells& cells = csv_.cells();
  const bool is_whole = ends_like_a_row();
  if (is_whole && (!is_free_text(names_.back()) || cells.size() >= names_.size())) return false;
  if (pieces_.size() <= first_free_text_) return false;
  if (first_free_text_ == 0) return cells.size() < names_.size() || !is_whole;
  // A line that begins like a row is one, even if it is cut short.
  const std::size_t leading = std::min(first_free_text_, cells.size() - 1);
  bool begins_row = leading > 0 && !cells.front().empty();
  for (std::size_t i = 0; i < leading && begins_row; ++i) begins_row = suits(names_[i], cells[i]);
  const auto tells = [](std::string_view name) { return !suits(name, "text"); };
  return !begins_row ||
         (std::ranges::none_of(std::span(names_).first(leading), tells) && cells.size() < names_.size());
}

std::size_t SacctRow::bars_in(std::size_t position, std::size_t shift, std::size_t spare) const {
  std::size_t end = position + 1;
  while (end < names_.size() && !is_free_text(names_[end])) ++end;
  if (end == names_.size()) return spare;
  for (std::size_t bars = 0; bars < spare; ++bars) {
    std::size_t next = position + 1;
    while (next < end && suits(names_[next], pieces_[next + shift + bars])) ++next;
    if (next == end) return bars;
  }
  return spare;
}

bool SacctRow::next() {
  if (!has_line_.has_value()) has_line_ = csv_.next();
  if (!*has_line_) return false;
  line_ = csv_.line();
  pieces_.assign(csv_.cells().begin(), csv_.cells().end());
  // The text itself is not used, so a line's first piece need not be added to it.
  for (has_line_ = csv_.next(); *has_line_ && continues_row(); has_line_ = csv_.next())
    pieces_.insert(pieces_.end(), csv_.cells().begin() + 1, csv_.cells().end());

  const Cells all(pieces_.begin(), pieces_.end());
  const bool has_bars =
      csv_.separator() == '|' && all.size() > names_.size() && first_free_text_ < names_.size();
  if (!has_bars && !has_width(all, names_.size()))
    throw error(fmt::format("the row {} has {} cells and the header has {}; save sacct's output again",
                            quote(join(pieces_, "|")), all.size(), names_.size()));
  cells_.clear();
  for (std::size_t position = 0, shift = 0; position < names_.size(); ++position) {
    cells_.push_back(all[position + shift]);
    if (has_bars && is_free_text(names_[position]))
      shift += bars_in(position, shift, all.size() - names_.size() - shift);
  }
  return true;
}

bool SacctRow::has(Names names) const { return std::ranges::find_first_of(names_, names) != names_.end(); }

std::string_view SacctRow::text(Names names) const {
  for (const std::string_view name : names) {
    const auto position = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    if (position < cells_.size() && is_known(cells_[position])) return cells_[position];
  }
  return {};
}

}  // namespace fedsched
