// These functions parse and format times and amounts as people write them, such as "1h 30min" or "512Mi".
// Every parser throws InputError with the value and the fix; the caller adds the file, the line and the
// field.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/time.hpp"
#include "common/model/resources.hpp"

namespace fedsched {

/// The whole text as a finite number, or nothing.
std::optional<double> to_number(std::string_view text);

/// A finite number that is not negative.
double parse_number(std::string_view text);
/// A whole number from `least` to `most`. Spreadsheets' "371.0" is whole too.
std::int64_t parse_count(std::string_view text, std::int64_t least, std::int64_t most);
/// Seconds, numbers with units such as "1h 30min", or [DAYS-]HH:MM:SS.
Time parse_time(std::string_view text);
/// Like `parse_time`, and returns kNever for "never".
Time parse_time_or_never(std::string_view text);

/// true or false; also yes or no, and 1 or 0.
bool parse_switch(std::string_view text);
/// The same, or nothing for any other word.
std::optional<bool> to_switch(std::string_view text);
/// A Kubernetes quantity times `scale`, rounded up, as the Kubernetes API would take it. The result is capped
/// at 2^50.
std::int64_t parse_quantity(std::string_view text, std::int64_t scale);
/// A whole number of things, or of bytes, such as 2 or 20Gi.
std::int64_t parse_whole_quantity(std::string_view text);

/// A Kubernetes quantity of cores, as milli-cores. Excess precision rounds up, as it does there.
std::int64_t parse_cpu(std::string_view text);
/// A Kubernetes quantity of bytes, or a size such as "4 GiB". More than 0 and less than 1Mi is refused as a
/// missing unit.
std::int64_t parse_memory(std::string_view text);
/// A Kubernetes quantity of bytes a second, with or without "/s". More than 0 and less than 1k is refused.
std::int64_t parse_rate(std::string_view text);
/// A fraction of one GPU or a whole number of them, as milli-GPUs.
std::int64_t parse_gpu(std::string_view text);
/// Milli-GPUs of many instances together, so whole and partial ones may mix.
std::int64_t parse_gpu_total(std::string_view text);

// These formats are exact: the parsers read them back to the same value.
std::string format_seconds(Time time);
std::string format_time_or_never(Time time);
std::string format_milli(std::int64_t thousandths);
std::string format_memory(std::int64_t bytes);
std::string format_whole(std::int64_t quantity);

/// A rounded span for people: "42.5 s", "11,520 s".
std::string describe_seconds(double seconds);
/// The same in a unit that suits its size: "42.5 s", "12.0 min", "3.2 h", "4.5 days".
std::string describe_span(double seconds);
/// Returns text such as "cpu 2, memory 4Gi, gpu 0.5", without the GPU when there is none, and with any named
/// resources.
std::string describe(const Resources& resources);

}  // namespace fedsched
