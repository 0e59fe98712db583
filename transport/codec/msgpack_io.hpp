// These classes write and read single msgpack values. They keep the library's headers, which are slow to
// compile, in one file.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace fedsched {

/// A ProtocolError is thrown for a message that cannot be read: damaged, of another version, or with a value
/// out of range.
class ProtocolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A Packer appends msgpack values to a string.
class Packer {
 public:
  void begin_map(std::size_t pairs);
  void begin_array(std::size_t items);
  void boolean(bool value);
  void integer(std::int64_t value);
  void natural(std::uint64_t value);
  void real(double value);
  void text(std::string_view value);

  /// The msgpack library writes its output through this.
  void write(const char* bytes, std::size_t size) { bytes_.append(bytes, size); }
  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

/// A Packed is a view of a value inside an Unpacked, which must outlive it. Asking for another type than it
/// has throws ProtocolError.
class Packed {
 public:
  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] Packed field(std::string_view key) const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Packed item(std::size_t position) const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] std::uint64_t natural() const;
  /// Throws ProtocolError for a number that is not finite.
  [[nodiscard]] double real() const;
  [[nodiscard]] std::string_view text() const;

 private:
  friend class Unpacked;
  explicit Packed(const void* object) : object_(object) {}

  const void* object_;
};

/// An Unpacked parses and owns the one value in `bytes`. It throws ProtocolError for anything else, and never
/// allocates much more than a fixed multiple of the bytes' size, whatever counts they declare.
class Unpacked {
 public:
  explicit Unpacked(std::string_view bytes);
  [[nodiscard]] Packed root() const { return Packed(root_.get()); }

 private:
  std::shared_ptr<const void> root_;
};

}  // namespace fedsched
