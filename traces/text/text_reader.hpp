// A TextReader is the layer under every trace reader: it turns a file, however it is packed or encoded, into
// lines of UTF-8.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.hpp"
#include "traces/text/file_stream.hpp"
#include "traces/text/utf16.hpp"

struct archive;  // NOLINT(readability-identifier-naming): libarchive's name

namespace fedsched {

/// A TextReader reads line by line in constant memory. The file may be plain, compressed (gzip, bzip2, xz,
/// zstd) or inside a tar or zip archive, in UTF-8 or UTF-16, with any kind of line ending. Every failure is
/// an InputError that names the file.
class TextReader {
 public:
  static constexpr std::size_t kLongestLine = std::size_t{16} << 20;

  /// From an archive it takes the first file that has one of the names in `members`, or else the only file.
  TextReader(const std::filesystem::path& path, const std::vector<std::string>& members);

  /// Some of the text that comes next, enough to recognise a format. Valid until the next line is read.
  [[nodiscard]] std::string_view peek() const;
  /// Returns the next line without its line ending, or nothing at the end. Valid until the next call.
  std::optional<std::string_view> next_line();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The number of the last line read, from 1.
  [[nodiscard]] std::int64_t line() const { return line_; }

 private:
  struct Closer {
    void operator()(archive* handle) const;
  };

  void open();
  /// Moves to the next file in the archive and returns its name; a plain file is its own only member.
  std::optional<std::string> next_member();
  void choose_member(const std::vector<std::string>& members);
  /// Keeps the unread text and appends more. False at the end.
  bool refill();
  /// Turns what has just been read, from `first` on, into UTF-8.
  void decode_from(std::size_t first);
  [[nodiscard]] InputError damaged() const;

  std::string name_;
  std::unique_ptr<FileStream> file_;
  std::unique_ptr<archive, Closer> archive_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool exhausted_ = false;
  /// Null for UTF-8.
  std::unique_ptr<Utf16Decoder> utf16_;
  /// Whether lines end in a lone carriage return, as old Macs and their spreadsheets write them.
  bool ends_lines_with_return_ = false;
  std::int64_t line_ = 0;
};

}  // namespace fedsched
