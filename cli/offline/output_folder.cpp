#include "cli/offline/output_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

#include "cli/interrupt.hpp"
#include "cli/offline/generated_federation.hpp"
#include "cli/offline/results.hpp"
#include "cli/options.hpp"
#include "experiments/report/html.hpp"

namespace fedsched {
namespace {

constexpr const char* kReport = "report.html";

bool begins_with(const std::filesystem::path& path, std::string_view beginning) {
  if (!std::filesystem::is_regular_file(path)) return false;
  std::string text(beginning.size(), ' ');
  std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text));
  return text == beginning;
}

}  // namespace

OutputFolder::OutputFolder(std::filesystem::path path, const Comparison& comparison, const Suite& suite)
    : path_(std::move(path)) {
  for (const CaseSpec& spec : suite.cases) std::ranges::copy(spec.files(), std::back_inserter(inputs_));
  inputs_.insert(inputs_.end(), suite.federations.begin(), suite.federations.end());
  add(kReport);
  for (std::size_t i = 0; i < comparison.cases.size(); ++i) {
    const std::string name =
        comparison.cases.size() == 1 ? "federation.yaml" : fmt::format("federation-{}.yaml", i + 1);
    const bool replaceable = is_generated(path_ / name, kSizedMark);
    if (!comparison.cases[i].sized) {
      if (replaceable) remove_on_commit(name, "#");
    } else if (replaceable || !std::filesystem::exists(path_ / name)) {
      add(name).write(format_generated(comparison.cases[i].federation, kSizedMark));
    } else {
      throw InputError(
          (path_ / name).string() +
          ": a sized federation would replace this one; pass it as --federation, or choose another --out");
    }
  }
}

std::filesystem::path OutputFolder::path_of(const std::string& name) const {
  for (const std::filesystem::path& input : inputs_) refuse_overwriting(input, path_ / name);
  return path_ / name;
}

PendingFile& OutputFolder::add(const std::string& name) {
  names_.push_back(name);
  return files_.emplace_back(path_of(name));
}

void OutputFolder::remove_on_commit(const std::string& name, std::string_view beginning) {
  const std::filesystem::path file = path_ / name;
  const auto is_it = [&](const std::filesystem::path& input) { return same_file(input, file); };
  if (begins_with(file, beginning) && std::ranges::none_of(inputs_, is_it)) stale_.push_back(file);
}

void OutputFolder::commit(const Comparison& comparison) {
  files_.front().write(report_html(comparison));
  stop_if_interrupted();
  for (const auto& [name, text] : models_) write_file(path_of("models/" + name), text);
  if (!models_.empty()) names_.emplace_back("models/");
  for (PendingFile& file : files_) file.commit();
  for (const std::filesystem::path& stale : stale_) std::filesystem::remove(stale);
  print_results(comparison);
  fmt::print("Report: {}\nBeside it: {}\n", (path_ / kReport).string(),
             fmt::join(std::span(names_).subspan(1), ", "));
}

}  // namespace fedsched
