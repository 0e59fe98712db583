#include "experiments/env/env_link.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <istream>
#include <ostream>

#include "experiments/metrics/figures.hpp"

namespace fedsched {
namespace {

constexpr int kEnvProtocol = 1;

std::optional<std::uint64_t> whole_number(const nlohmann::json& value) {
  return value.is_number_unsigned() ? std::optional(value.get<std::uint64_t>()) : std::nullopt;
}

nlohmann::json final_figures(const Metrics& metrics) {
  nlohmann::json figures = {{"jobs", metrics.jobs},
                            {"unschedulable", metrics.unschedulable.size()},
                            {"utilization", metrics.utilization.largest()},
                            {"imbalance", metrics.imbalance}};
  for (const FigureSpec& figure : all_figures()) {
    if (figure.needs == FigureSpec::Needs::kNothing) figures[figure.name] = figure.of(metrics);
  }
  return figures;
}

}  // namespace

EnvRequest EnvLink::receive() {
  while (std::getline(in_, line_)) {
    if (trim(line_).empty()) continue;
    const nlohmann::json request = nlohmann::json::parse(line_, nullptr, /*allow_exceptions=*/false);
    if (request.is_object() && request.size() == 1) {
      const nlohmann::json& value = request.front();
      if (request.contains("action")) return {EnvRequest::Kind::kAction, whole_number(value)};
      if (request.contains("reset") && (value.is_null() || whole_number(value)))
        return {EnvRequest::Kind::kReset, whole_number(value)};
    }
    refuse(R"(a request is {"reset": SEED}, with a whole number from 0 or null, or {"action": NUMBER})");
  }
  return {};
}

void EnvLink::greet(const ChoiceLayout& layout) {
  send(nlohmann::ordered_json{
      {"protocol", kEnvProtocol},
      {"part", layout.features.network},
      {"features", layout.features.id},
      {"columns", std::vector<std::string>(layout.columns.begin(), layout.columns.end())},
      {"rows", layout.rows},
      {"actions", layout.actions},
      {"largest", kLargestFeature}}
           .dump());
}

// A JSON library would write each float as a double, which takes twice the digits and the time.
void EnvLink::answer(const EnvStep& step) {
  send(fmt::format(
      R"({{"observation":[{}],"mask":[{}],"reward":{},"time":{},"elapsed":{},"invalid_actions":{},)"
      R"("terminated":{},"truncated":{}{}}})",
      fmt::join(step.choice->state, ","), fmt::join(step.choice->allowed, ","), step.reward, step.time,
      step.elapsed, step.invalid_actions, step.metrics != nullptr, step.truncated,
      step.metrics != nullptr ? R"(,"figures":)" + final_figures(*step.metrics).dump() : ""));
}

void EnvLink::refuse(std::string_view reason) { send(nlohmann::json{{"error", reason}}.dump()); }

void EnvLink::send(std::string_view line) {
  if (!(out_ << line << '\n' << std::flush)) throw std::runtime_error("cannot write to standard output");
}

}  // namespace fedsched
