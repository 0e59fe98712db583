// This is the reader of the batch_task tables of Alibaba's 2017 and 2018 cluster traces
// (github.com/alibaba/clusterdata).
#pragma once

#include <functional>
#include <optional>

#include "traces/selection.hpp"
#include "traces/text/csv.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// The traces give memory as a share of their largest machine, but not that machine's size. This size is our
/// choice.
inline constexpr std::int64_t kAlibabaFullMemory = 256 * kGibibyte;

enum class AlibabaYear : std::uint8_t { k2017, k2018 };

/// Returns which year's table these rows are from, if either.
std::optional<AlibabaYear> recognise_alibaba_tasks(const std::vector<Cells>& sample);

/// Reads at least the jobs submitted in `window`. Rows that give no task are counted by reason.
///
/// A job's rows may stand anywhere in the file. So with a window, and a `reopen` that reads the same text
/// again, a first pass finds the jobs and a second their rows, and memory follows the window instead of the
/// file.
Workload read_alibaba_tasks(TextReader& text, AlibabaYear year, const Window& window,
                            const std::function<TextReader()>& reopen);

}  // namespace fedsched
