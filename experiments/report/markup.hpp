#pragma once

// These are the pieces of HTML that all reports are made of. Arguments named `text` are escaped.

#include <string>
#include <string_view>

#include "common/base/text_table.hpp"

namespace fedsched {

/// A table's cell that ends with this has the best value of its column.
inline constexpr std::string_view kBestMark = " *";

std::string_view report_style();

std::string escape(std::string_view text);
std::string element(std::string_view tag, std::string_view text);
std::string folded(std::string_view title, std::string_view html);
/// A column of changes or of ratios to a bound goes under the figure before it, so that the table stays
/// narrow.
std::string table_html(const Table& table);
/// For a table of labels and texts.
std::string definitions(const Table& table);
/// The page's data, the chart library, the code that all charts share, and then `script`.
std::string scripts_html(std::string_view json, std::string_view script);

}  // namespace fedsched
