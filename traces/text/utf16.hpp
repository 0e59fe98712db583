#pragma once

#include <iconv.h>

#include <optional>
#include <string>
#include <string_view>

namespace fedsched {

/// A Utf16Decoder converts UTF-16 that begins with a byte-order mark into UTF-8, piece by piece.
class Utf16Decoder {
 public:
  Utf16Decoder();
  ~Utf16Decoder();
  Utf16Decoder(const Utf16Decoder&) = delete;
  Utf16Decoder& operator=(const Utf16Decoder&) = delete;

  static bool has_mark(std::string_view text) {
    return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  }

  /// Pass an empty piece at the end. Returns nothing if the text is damaged.
  std::optional<std::string> decode(std::string_view piece);

 private:
  iconv_t converter_;
  /// The bytes of a character that the last piece cut short.
  std::string rest_;
};

}  // namespace fedsched
