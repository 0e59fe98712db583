#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fedsched {

/// Recognises the output of kubectl or sacct that was saved with flags for which there is no reader, given
/// the start of its text. Returns advice that names the flag to change.
std::optional<std::string> advice_on_export(std::string_view start);

}  // namespace fedsched
