#pragma once

// A federation file that a command writes begins with a checksum of the rest, so that a later run can replace
// it, and never loses one that the user has written or edited.

#include <filesystem>
#include <string>

#include "common/model/federation.hpp"

namespace fedsched {

/// A mark says how the federation came about.
inline constexpr std::string_view kSizedMark = "Sized to the workload";
inline constexpr std::string_view kPlannedMark = "Planned";

std::string format_generated(const Federation& federation, std::string_view mark);
/// Whether the file is as `format_generated` wrote it with this mark.
bool is_generated(const std::filesystem::path& file, std::string_view mark);

}  // namespace fedsched
