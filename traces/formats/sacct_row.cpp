#include "traces/formats/sacct_row.hpp"

#include <algorithm>
#include <array>

namespace fedsched {
namespace {

/// Users write these, and sacct does not escape the bars in them.
constexpr auto kFreeTexts = std::to_array<std::string_view>(
    {"jobname", "constraints", "submitline", "comment", "admincomment", "workdir"});
constexpr auto kMoments = std::to_array<std::string_view>({"submit", "start", "end"});
constexpr auto kOtherFigures =
    std::to_array<std::string_view>({"jobid", "jobidraw", "elapsed", "elapsedraw", "alloccpus", "ncpus",
                                     "reqcpus", "nnodes", "allocnodes", "reqnodes", "reqmem"});
constexpr auto kWords = std::to_array<std::string_view>(
    {"timelimit", "timelimitraw", "state", "alloctres", "reqtres", "allocgres", "reqgres", "user", "uid"});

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

SacctRow::SacctRow(CsvReader& csv) : csv_(csv), table_(csv, known_names()), names_(table_.width()) {
  for (std::size_t column = 0; column < known_names().size(); ++column) {
    if (const std::optional<std::size_t> position = table_.position(column))
      names_[*position] = table_.name(column);
  }
}

std::size_t SacctRow::bars_in(std::size_t position, std::size_t shift, std::size_t spare) const {
  std::size_t end = position + 1;
  while (end < names_.size() && !is_free_text(names_[end])) ++end;
  if (end == names_.size()) return spare;
  for (std::size_t bars = 0; bars < spare; ++bars) {
    std::size_t next = position + 1;
    while (next < end && suits(names_[next], csv_.cells()[next + shift + bars])) ++next;
    if (next == end) return bars;
  }
  return spare;
}

bool SacctRow::next() {
  if (!csv_.next()) return false;
  const Cells& all = csv_.cells();
  const bool has_bars =
      csv_.separator() == '|' && all.size() > names_.size() && std::ranges::any_of(names_, is_free_text);
  if (!has_bars) table_.check_width();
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
