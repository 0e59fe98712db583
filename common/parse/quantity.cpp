#include "common/parse/quantity.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <span>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace fedsched {
namespace {

struct UnitSuffix {
  std::string_view suffix;
  double factor;
};

constexpr auto kPlain = std::to_array<UnitSuffix>({{"", 1}});
constexpr auto kTimeUnits = std::to_array<UnitSuffix>({{"", 1},
                                                       {"us", 1e-6},
                                                       {"ms", 1e-3},
                                                       {"s", 1},
                                                       {"sec", 1},
                                                       {"second", 1},
                                                       {"m", 60},
                                                       {"min", 60},
                                                       {"minute", 60},
                                                       {"h", 3600},
                                                       {"hr", 3600},
                                                       {"hour", 3600},
                                                       {"d", 86400},
                                                       {"day", 86400}});
constexpr auto kQuantityUnits = std::to_array<UnitSuffix>({{"", 1},
                                                           {"n", 1e-9},
                                                           {"u", 1e-6},
                                                           {"m", 1e-3},
                                                           {"k", 1e3},
                                                           {"M", 1e6},
                                                           {"G", 1e9},
                                                           {"T", 1e12},
                                                           {"P", 1e15},
                                                           {"E", 1e18},
                                                           {"Ki", 0x1p10},
                                                           {"Mi", 0x1p20},
                                                           {"Gi", 0x1p30},
                                                           {"Ti", 0x1p40},
                                                           {"Pi", 0x1p50},
                                                           {"Ei", 0x1p60}});

/// What a kind of value looks like, and how large it may be.
struct Kind {
  std::span<const UnitSuffix> units;
  std::string_view advice;
  double most;
  std::string_view most_text;
  /// Turns other spellings of a unit into those in `units`.
  std::string (*respell)(std::string_view unit) = nullptr;
};

/// Rewrites "Hours" as "hour". A lone capital M is left alone, since it could mean months.
std::string respell_time(std::string_view unit) {
  std::string word = unit == "M" ? "M" : lower_case(unit);
  if (word.size() > 2 && word.ends_with('s')) word.pop_back();
  return word;
}

/// Rewrites "GB" and "g" as "G", and "gib" as "Gi". A lone small m stays a thousandth.
std::string respell_size(std::string_view unit) {
  std::string word = lower_case(unit);
  if (word == "b" || word == "bytes") return {};
  if (word.ends_with('b')) word.pop_back();
  if (unit == "m" || word.empty() || std::string_view("kmgtp").find(word.front()) == std::string_view::npos)
    return std::string(unit);
  if (word != "k") word.front() = static_cast<char>(word.front() - 'a' + 'A');
  return word;
}

std::string respell_cores(std::string_view unit) {
  std::string word = lower_case(unit);
  if (word.ends_with('s')) word.pop_back();
  if (word == "core" || word == "cpu" || word == "vcpu") return {};
  return word == "millicore" || word == "mcpu" ? "m" : std::string(unit);
}

/// In a rate, a small b would be bits.
std::string respell_rate(std::string_view unit) {
  return unit.ends_with('B') ? respell_size(unit) : std::string(unit);
}

double parse(std::string_view text, const Kind& kind) {
  const auto refuse = [&](std::string_view problem) {
    return InputError(fmt::format("{} {}; write {}", quote(text), problem, kind.advice));
  };
  std::string_view digits = trim(text);
  if (digits.empty()) throw refuse("is empty");
  if (digits.starts_with('+')) digits.remove_prefix(1);
  double value = 0;
  const auto [rest, error] = fast_float::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc::invalid_argument) throw refuse("is not a number");
  if (!std::isfinite(value)) throw refuse("is not finite");
  if (value < 0) throw refuse("is negative");
  const std::string_view suffix = trim(digits.substr(static_cast<std::size_t>(rest - digits.data())));
  auto unit = std::ranges::find(kind.units, suffix, &UnitSuffix::suffix);
  if (unit == kind.units.end() && kind.respell != nullptr)
    unit = std::ranges::find(kind.units, kind.respell(suffix), &UnitSuffix::suffix);
  if (unit == kind.units.end())
    throw refuse(kind.units.size() > 1 ? "has an unknown unit" : "is not a number");
  value *= unit->factor;
  if (value > kind.most) {
    throw InputError(fmt::format("{} is too large; write at most {}", quote(text), kind.most_text));
  }
  return value;
}

constexpr Kind kTime = {kTimeUnits, "seconds, or a time such as 90s, 15m, 2h or 01:30:00", 9e9, "9e9 seconds",
                        respell_time};

/// Returns the seconds in "01:30:00", with or without days before it, as in "2-01:30:00", "2.01:30:00" or "2
/// days, 01:30:00".
double clock_seconds(std::string_view text) {
  const std::size_t gap = text.find_last_of("-. ", text.find(':'));
  const std::string_view clock = gap == std::string_view::npos ? text : text.substr(gap + 1);
  const std::vector<std::string> parts = split(clock, ":");
  if (parts.size() == 2 && std::ranges::count(clock, ':') == 1)
    throw InputError(quote(text) + " could be hours and minutes, or minutes and seconds; write HH:MM:SS");
  const auto part = [&](std::size_t i) { return parts.size() == 3 ? to_number(parts[i]).value_or(-1) : -1; };
  std::string_view days = gap == std::string_view::npos ? "0" : text.substr(0, gap);
  for (const std::string_view ending : {",", "s", " day"})
    days.remove_suffix(days.ends_with(ending) ? ending.size() : 0);
  const double whole_days = to_number(days).value_or(-1);
  if (std::min({whole_days, part(0), part(1), part(2)}) < 0 || part(1) >= 60 || part(2) >= 60)
    throw InputError(fmt::format("{} is not a time; write {}", quote(text), kTime.advice));
  return (whole_days * 86'400) + (part(0) * 3600) + (part(1) * 60) + part(2);
}

/// Returns the seconds in "01:30:00" or in "1h30m"; nothing for one number with one unit.
std::optional<double> compound_seconds(std::string_view text) {
  constexpr std::size_t kLongest = 64;
  if (text.size() > kLongest) return std::nullopt;
  if (text.find(':') != std::string_view::npos) return clock_seconds(text);
  const std::size_t next = text.find_first_of("0123456789", text.find_first_of("dhms"));
  if (next == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(next);
  if (to_number(rest))
    throw InputError(fmt::format("{} ends without a unit; write {}", quote(text), kTime.advice));
  const std::optional<double> more = compound_seconds(rest);
  return parse(text.substr(0, next), kTime) + (more ? *more : parse(rest, kTime));
}

/// Rounds up, but not for the noise that turns 0.07 x 1000 into 70.00000000000001.
std::int64_t round_up(double value) {
  const double nearest = std::round(value);
  return static_cast<std::int64_t>(std::abs(value - nearest) <= value * 1e-15 ? nearest : std::ceil(value));
}

std::string format_fixed(std::int64_t value, std::int64_t unit, int decimals) {
  if (value % unit == 0) return fmt::to_string(value / unit);
  std::string text = fmt::format("{}.{:0{}}", value / unit, value % unit, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  return text;
}

}  // namespace

std::optional<double> to_number(std::string_view text) {
  double value = 0;
  const char* const begin = std::to_address(text.begin());
  const char* const end = begin + text.size();
  const auto [rest, error] = fast_float::from_chars(begin, end, value);
  if (error != std::errc() || rest != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

double parse_number(std::string_view text) {
  return parse(text, {kPlain, "a number such as 1.5", 1e15, "1e15"});
}

std::int64_t parse_count(std::string_view text, std::int64_t least, std::int64_t most) {
  const std::optional<double> value = to_number(trim(text));
  if (!value || *value != std::floor(*value) || *value < static_cast<double>(least) ||
      *value > static_cast<double>(most)) {
    throw InputError(fmt::format("{} is not allowed; write a whole number from {} to {}", quote(text),
                                 with_commas(least), with_commas(most)));
  }
  return static_cast<std::int64_t>(*value);
}

Time parse_time(std::string_view text) {
  // After hours, a capital M cannot be months.
  const bool capitals = text.find('H') != std::string_view::npos;
  const std::optional<double> compound =
      capitals ? compound_seconds(lower_case(trim(text))) : compound_seconds(trim(text));
  if (compound && *compound > kTime.most)
    throw InputError(fmt::format("{} is too large; write at most {}", quote(text), kTime.most_text));
  return from_seconds(compound ? *compound : parse(text, kTime));
}

std::int64_t parse_quantity(std::string_view text, std::int64_t scale) {
  const double value = parse(text, {kQuantityUnits, "a quantity such as 2, 500m or 4Gi", 1e300, "1e300"});
  return round_up(std::min(value * static_cast<double>(scale), 0x1p50));
}

std::int64_t parse_whole_quantity(std::string_view text) {
  constexpr std::string_view kAdvice = "a whole number such as 2, or a size such as 20Gi";
  const double value = parse(text, {kQuantityUnits, kAdvice, 0x1p50, "1Pi", respell_size});
  if (value < 1000 && value != std::floor(value))
    throw InputError(fmt::format("{} is a fraction; write {}", quote(text), kAdvice));
  return round_up(value);
}

std::int64_t parse_cpu(std::string_view text) {
  return round_up(
      parse(text, {kQuantityUnits, "cores, such as 2, 0.5 or 500m", 1e6, "1000000 cores", respell_cores}) *
      kCore);
}

std::int64_t parse_memory(std::string_view text) {
  const double bytes =
      parse(text, {kQuantityUnits, "a size such as 512Mi or 4Gi", 0x1p50, "1Pi", respell_size});
  if (bytes > 0 && bytes < kMebibyte &&
      std::string_view("ikKMGgBb").find(trim(text).back()) == std::string_view::npos) {
    throw InputError(
        fmt::format("{} means {:g} bytes, so the unit is missing; write a size such as 512Mi or 4Gi",
                    quote(text), bytes));
  }
  return round_up(bytes);
}

std::int64_t parse_rate(std::string_view text) {
  constexpr std::string_view kAdvice = "bytes a second, such as 40M or 1Gi/s";
  std::string_view size = trim(text);
  if (size.ends_with("/s")) size.remove_suffix(2);
  const double bytes = parse(size, {kQuantityUnits, kAdvice, 0x1p50, "1Pi", respell_rate});
  if (bytes > 0 && bytes < 1000)
    throw InputError(fmt::format("{} means {:g} bytes a second, so the unit is missing; write {}",
                                 quote(text), bytes, kAdvice));
  return round_up(bytes);
}

std::int64_t parse_gpu(std::string_view text) {
  constexpr std::string_view kAdvice = "a fraction of one GPU, such as 0.25, or a whole number of them";
  const std::int64_t milli =
      round_up(parse(text, {kQuantityUnits, kAdvice, kMaxDevices, "64 GPUs"}) * kDevice);
  if (milli > kDevice && milli % kDevice != 0) {
    throw InputError(fmt::format("{} mixes whole and partial GPUs; write {}", quote(text), kAdvice));
  }
  return milli;
}

std::int64_t parse_gpu_total(std::string_view text) {
  return round_up(parse(text, {kQuantityUnits, "GPUs, such as 8 or 2.5", 1e6, "1000000 GPUs"}) * kDevice);
}

std::string format_seconds(Time time) { return format_fixed(time, kSecond, 6); }

std::string format_milli(std::int64_t thousandths) { return format_fixed(thousandths, 1000, 3); }

std::string format_memory(std::int64_t bytes) {
  if (bytes == 0) return "0";
  if (bytes % kGibibyte == 0) return fmt::format("{}Gi", bytes / kGibibyte);
  if (bytes % kMebibyte == 0) return fmt::format("{}Mi", bytes / kMebibyte);
  return bytes < kMebibyte ? format_milli(bytes) + "k" : fmt::to_string(bytes);
}

std::string format_whole(std::int64_t quantity) {
  return quantity < kMebibyte ? fmt::to_string(quantity) : format_memory(quantity);
}

std::string describe_span(double seconds) {
  if (seconds < 100) return describe_seconds(seconds);
  if (seconds < 100 * 60) return fmt::format("{:.1f} min", seconds / 60);
  return seconds < 72 * 3600 ? fmt::format("{:.1f} h", seconds / 3600)
                             : fmt::format("{:.1f} days", seconds / 86'400);
}

std::string describe_seconds(double seconds) {
  if (seconds < 1) return fmt::format("{:.3g} s", seconds);
  return seconds < 100 ? fmt::format("{:.1f} s", seconds) : with_commas(std::llround(seconds)) + " s";
}

std::string describe(const Resources& resources) {
  std::string text =
      fmt::format("cpu {}, memory {}", format_milli(resources.cpu), format_memory(resources.memory));
  if (resources.gpu > 0) text += ", gpu " + format_milli(resources.gpu);
  for (const auto& [name, amount] : resources.named.entries())
    text += ", " + name + " " + format_whole(amount);
  return text;
}

Time parse_time_or_never(std::string_view text) {
  return lower_case(text) == "never" ? kNever : parse_time(text);
}

std::string format_time_or_never(Time time) { return time == kNever ? "never" : format_seconds(time); }

std::optional<bool> to_switch(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  return std::nullopt;
}

bool parse_switch(std::string_view text) {
  if (const std::optional<bool> is_on = to_switch(text)) return *is_on;
  throw InputError(quote(text) + " is not allowed; write true or false");
}

}  // namespace fedsched
