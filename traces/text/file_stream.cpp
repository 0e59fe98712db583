#include "traces/text/file_stream.hpp"

#include <zlib.h>

#include "common/base/error.hpp"
#include "common/base/files.hpp"

namespace fedsched {

constexpr unsigned kReadBytes = 256U << 10;

void FileStream::Closer::operator()(gzFile_s* file) const { gzclose_r(file); }

FileStream::FileStream(const std::string& path) : block_(kReadBytes) {
  check_readable(path);
  file_.reset(gzopen(path.c_str(), "rbe"));
  if (!file_) throw InputError(path + ": cannot open it");
  gzbuffer(file_.get(), kReadBytes / 4);
}

std::span<const char> FileStream::read() noexcept {
  const int count = gzread(file_.get(), block_.data(), kReadBytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_OK && count >= 0) return {block_.data(), static_cast<std::size_t>(count)};
  fault_ = status == Z_ERRNO ? "it cannot be read" : "gzip's data ends early or fails its check";
  return {};
}

void FileStream::finish() {
  while (gzdirect(file_.get()) == 0 && !read().empty()) {
  }
}

}  // namespace fedsched
