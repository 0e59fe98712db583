#pragma once

#include <string>

#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// `report_html` returns the text of `report.html`: one page that needs no other file and no network. Its
/// text and tables also work without JavaScript.
std::string report_html(const Comparison& comparison);

}  // namespace fedsched
