#pragma once

#include <string>

#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// One page that needs no other file and no network. Its text and tables also work without JavaScript.
std::string report_html(const Comparison& comparison);

}  // namespace fedsched
