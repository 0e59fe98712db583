#include "traces/formats/alibaba/machines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <map>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "traces/text/header.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kWidth = 7;
constexpr std::size_t kCores = 4;
constexpr std::size_t kMemoryColumn = 5;

bool is_addition(const CsvReader& csv) {
  const std::string event = lower_case(csv.cells()[2]);
  if (event != "add" && !event.ends_with("error"))
    throw csv.error(unknown_word("event", event, {"add", "softerror", "harderror"}));
  return event == "add";
}

std::optional<double> machine_number(const Cells& cells, AlibabaYear year) {
  if (!has_width(cells, kWidth)) return std::nullopt;
  if (year == AlibabaYear::k2017) return to_number(cells[1]);
  return cells[0].starts_with("m_") ? to_number(cells[0].substr(2)) : std::nullopt;
}

}  // namespace

std::optional<AlibabaYear> recognise_alibaba_machines(const std::vector<Cells>& sample) {
  for (const Cells& cells : sample) {
    if (machine_number(cells, AlibabaYear::k2018)) return AlibabaYear::k2018;
    if (machine_number(cells, AlibabaYear::k2017) && lower_case(cells[2]) == "add") return AlibabaYear::k2017;
  }
  return std::nullopt;
}

std::vector<Resources> read_alibaba_machines(TextReader& text, AlibabaYear year) {
  const double full_memory = year == AlibabaYear::k2017 ? 1 : 100;
  std::map<double, Resources> machines;
  CsvReader csv(text);
  csv.expect_numbers(1, "the number");
  csv.expect_numbers(kCores, "the cores");
  csv.expect_numbers(kMemoryColumn, "the memory");
  while (csv.next()) {
    const Cells& cells = csv.cells();
    const std::optional<double> number = machine_number(cells, year);
    if (machines.empty() && is_header(cells)) {
      check_order(csv, std::to_array<ExpectedHeading>({{kCores, "cpu"}, {kMemoryColumn, "mem"}}));
      continue;
    }
    if (number && year == AlibabaYear::k2017 && !is_addition(csv)) continue;
    const double cores = number ? to_number(cells[kCores]).value_or(0) : 0;
    const double share = number ? to_number(cells[kMemoryColumn]).value_or(0) / full_memory : 0;
    if (!number || cores < 1 || cores > 1e6 || share <= 0 || share > 1) {
      throw csv.error(
          fmt::format("the row {} describes no machine; it needs {} cells, with cores and memory in the "
                      "fifth and sixth",
                      quote(fmt::format("{}", fmt::join(cells, ","))), kWidth));
    }
    const auto mebibytes =
        static_cast<std::int64_t>(share * (static_cast<double>(kAlibabaFullMemory) / kMebibyte));
    machines.try_emplace(*number, Resources{std::llround(cores * kCore), mebibytes * kMebibyte, 0});
  }
  std::vector<Resources> capacities;
  capacities.reserve(machines.size());
  for (const auto& [number, capacity] : machines) capacities.push_back(capacity);
  return capacities;
}

}  // namespace fedsched
