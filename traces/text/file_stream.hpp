// A FileStream reads a file's bytes in blocks for TextReader, and inflates them if the file is gzip.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace fedsched {

/// libarchive could inflate gzip too, but it never checks gzip's checksum, so a flipped bit would be read as
/// another number.
class FileStream {
 public:
  /// Throws InputError if it cannot be opened.
  explicit FileStream(const std::string& path);

  /// The next block, valid until the next call; empty at the end or after a fault.
  std::span<const char> read() noexcept;
  /// What was wrong with the bytes so far; null if nothing was.
  [[nodiscard]] const char* fault() const { return fault_; }
  /// Reads on to the checksum, if the file has one.
  void finish();

 private:
  struct Closer {
    void operator()(gzFile_s* file) const;
  };

  std::unique_ptr<gzFile_s, Closer> file_;
  std::vector<char> block_;
  const char* fault_ = nullptr;
};

}  // namespace fedsched
