#include "traces/formats/export_advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/parse/dates.hpp"
#include "traces/formats/slurm.hpp"

namespace fedsched {
namespace {

/// Whether the cells are those of a job in sacct's output: a job id and a time such as 2024-03-01T14:30:00.
bool is_sacct_row(const std::vector<std::string>& cells) {
  const auto is_id = [](const std::string& cell) {
    return cell.front() >= '0' && cell.front() <= '9' &&
           cell.find_first_not_of("0123456789_+") == std::string::npos;
  };
  const auto is_time = [](const std::string& cell) {
    return cell.find('T') == 10 && to_moment(cell).has_value();
  };
  return std::ranges::any_of(cells, is_id) && std::ranges::any_of(cells, is_time);
}

}  // namespace

std::optional<std::string> advice_on_export(std::string_view start) {
  const std::string_view text = trim(start);
  const auto has = [&](std::string_view words) { return text.find(words) != std::string_view::npos; };
  const auto has_line = [&](const std::string& words) {
    return text.starts_with(words) || has("\n" + words);
  };
  const std::string_view first_line = trim(text.substr(0, text.find('\n')));
  const std::vector<std::string> words = split(first_line, " ");
  const auto has_word = [&](const char* word) { return std::ranges::count(words, word) > 0; };
  const auto for_sacct = [](const char* what) { return fmt::format("{}; run `{}`", what, kSacctCommand); };

  if (has_line("apiVersion:") && (has_line("items:") || has_line("kind:")))
    return "this is Kubernetes' YAML; save a list with `kubectl get ... -o json`";
  if (text.starts_with('{') && has(R"("apiVersion")"))
    return "this is one Kubernetes object; save a list, with `kubectl get ... -o json` and no name";
  if (has_word("NAME") && has_word("AGE"))
    return "this is kubectl's table for a screen; save the list with `-o json`";
  if (text.starts_with('{') && has(R"("jobs")") && (has(R"("job_id")") || has("Slurm") || has("slurm")))
    return for_sacct("this is the output of sacct --json, which is not read");
  if (has_line("jobs:") && (has("job_id:") || has("slurm")))
    return for_sacct("this is the output of sacct --yaml, which is not read");
  if (has_word("JobID") || has_word("JobIDRaw"))
    return "sacct has cut this table to fit a screen; run it with --parsable2";
  if (is_sacct_row(split(first_line, first_line.find('|') != std::string_view::npos ? "|" : " ")))
    return for_sacct("sacct's header is missing, so the columns are unknown; leave out --noheader");
  return std::nullopt;
}

}  // namespace fedsched
