#include "experiments/report/markup.hpp"

#include <fmt/format.h>

namespace fedsched {

// The build embeds these files.
std::string_view chart_library();
std::string_view chart_script();

namespace {

bool is_detail(std::string_view heading) { return heading.starts_with("change") || heading == "/ bound"; }

std::string cell_html(std::string_view text) {
  if (!text.ends_with(kBestMark)) return escape(text);
  return fmt::format(R"(<b title="the best">{}</b>)", escape(text));
}

}  // namespace

std::string escape(std::string_view text) {
  std::string html;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      html += fmt::format("&#{};", static_cast<int>(c));
    } else {
      html += c;
    }
  }
  return html;
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escape(text));
}

std::string folded(std::string_view title, std::string_view html) {
  return fmt::format("<details>{}{}</details>\n", element("summary", title), html);
}

std::string table_html(const Table& table) {
  std::string html = R"(<div class="scroll"><table>)";
  for (const std::vector<std::string>& row : table) {
    const char* const tag = &row == &table.front() ? "th" : "td";
    html += "<tr>";
    for (std::size_t i = 0; i < row.size();) {
      std::string cell = cell_html(row[i]);
      for (++i; i < row.size() && is_detail(table.front()[i]); ++i) {
        const bool is_ratio = &row != &table.front() && table.front()[i].starts_with('/');
        cell += element("small", row[i] + (is_ratio ? " x bound" : ""));
      }
      html += fmt::format("<{0}>{1}</{0}>", tag, cell);
    }
    html += "</tr>\n";
  }
  return html + "</table></div>";
}

std::string definitions(const Table& table) {
  std::string html = "<dl>";
  for (const std::vector<std::string>& row : table) html += element("dt", row[0]) + element("dd", row[1]);
  return html + "</dl>\n";
}

std::string scripts_html(std::string_view json, std::string_view script) {
  std::string data;
  for (const char c : json) data += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  const std::string_view library = chart_library();
  return fmt::format(R"(<script type="application/json" id="data">{}</script>
<script>{}</script>
<script>{}{}</script>)",
                     data, library.substr(0, library.find("//# sourceMappingURL")), chart_script(), script);
}

}  // namespace fedsched
