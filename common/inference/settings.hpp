#pragma once

#include <cstdint>
#include <string_view>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace fedsched {

/// Settings say whether a published method runs with the changes that it needs to work, or as published.
enum class Settings : std::uint8_t { kRevised, kPaper };

/// Throws InputError.
inline Settings parse_settings(std::string_view name) {
  if (name == "revised") return Settings::kRevised;
  if (name == "paper") return Settings::kPaper;
  throw InputError(unknown_word("settings", name, {"revised", "paper"}));
}

}  // namespace fedsched
