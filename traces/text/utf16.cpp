#include "traces/text/utf16.hpp"

#include <cerrno>
#include <cstdint>
#include <stdexcept>

namespace fedsched {

Utf16Decoder::Utf16Decoder() : converter_(::iconv_open("UTF-8", "UTF-16")) {
  if (reinterpret_cast<std::intptr_t>(converter_) == -1)
    throw std::runtime_error("this system cannot read UTF-16; save the file as UTF-8");
}

Utf16Decoder::~Utf16Decoder() { ::iconv_close(converter_); }

std::optional<std::string> Utf16Decoder::decode(std::string_view piece) {
  rest_ += piece;
  std::string text(2 * rest_.size(), '\0');
  char* from = rest_.data();
  char* to = text.data();
  std::size_t unread = rest_.size();
  std::size_t room = text.size();
  if (::iconv(converter_, &from, &unread, &to, &room) == std::string::npos &&
      (errno != EINVAL || piece.empty()))
    return std::nullopt;
  rest_.erase(0, rest_.size() - unread);
  text.resize(text.size() - room);
  return text;
}

}  // namespace fedsched
