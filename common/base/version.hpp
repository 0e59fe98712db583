#pragma once

namespace fedsched {

/// kVersion is the project's version. The build reads it from this line.
inline constexpr const char* kVersion = "0.1.0";

}  // namespace fedsched
