#pragma once

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "common/base/descriptor.hpp"

namespace fedsched {

/// A BoundedLog writes a command's output to a file of limited size: the first bytes as they come, and the
/// last ones on `close`. What a full disk refuses is lost, and the command goes on.
class BoundedLog {
 public:
  static constexpr std::size_t kTailBytes = std::size_t{64} << 10;

  BoundedLog(const std::filesystem::path& path, std::int64_t limit)
      : file_(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR)),
        room_(static_cast<std::size_t>(limit)) {}

  void add(std::string_view bytes) {
    const std::size_t kept = std::min(bytes.size(), room_);
    put(bytes.substr(0, kept));
    room_ -= kept;
    if (kept < bytes.size() && tail_.empty())
      put("\n[fedsched: the log has reached its limit; the last output follows when the command ends]\n");
    tail_ += bytes.substr(kept);
    if (tail_.size() > 2 * kTailBytes) trim_tail();
  }

  void close() {
    trim_tail();
    if (left_out_ > 0) put("[fedsched: " + std::to_string(left_out_) + " bytes are left out here]\n");
    put(tail_);
  }

 private:
  void put(std::string_view bytes) const {
    [[maybe_unused]] const ssize_t written =
        bytes.empty() ? 0 : ::write(file_.get(), bytes.data(), bytes.size());
  }

  void trim_tail() {
    const std::size_t excess = tail_.size() - std::min(tail_.size(), kTailBytes);
    left_out_ += excess;
    tail_.erase(0, excess);
  }

  Descriptor file_;
  std::size_t room_;
  std::string tail_;
  std::size_t left_out_ = 0;
};

}  // namespace fedsched
