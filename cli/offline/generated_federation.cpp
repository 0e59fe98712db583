#include "cli/offline/generated_federation.hpp"

#include <fmt/format.h>

#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/parse/federation_file.hpp"

namespace fedsched {
namespace {

std::string with_checksum(const std::string& yaml, std::string_view mark) {
  return fmt::format("# {} by fedsched ({:016x}).\n{}", mark, stable_hash(yaml), yaml);
}

}  // namespace

std::string format_generated(const Federation& federation, std::string_view mark) {
  return with_checksum(format_federation(federation), mark);
}

bool is_generated(const std::filesystem::path& file, std::string_view mark) {
  if (!std::filesystem::is_regular_file(file)) return false;
  const std::string text = read_file(file);
  return text == with_checksum(text.substr(text.find('\n') + 1), mark);
}

}  // namespace fedsched
