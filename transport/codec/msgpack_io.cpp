#include "transport/codec/msgpack_io.hpp"

#include <fmt/format.h>
// msgpack's zone pairs its own operator new with free, which GCC takes for a mismatch when it inlines only
// one of them.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmismatched-new-delete"
#include <msgpack.hpp>
#pragma GCC diagnostic pop

#include <cmath>
#include <limits>
#include <span>
#include <utility>

namespace fedsched {
namespace {

using msgpack::type::object_type;

constexpr std::size_t kDeepest = 16;

std::uint32_t length(std::size_t size) {
  if (size > std::numeric_limits<std::uint32_t>::max())
    throw ProtocolError("a value is too long for a message");
  return static_cast<std::uint32_t>(size);
}

const msgpack::object& object_of(const void* object) { return *static_cast<const msgpack::object*>(object); }

const msgpack::object& expect(const void* object, object_type type, const char* name) {
  if (object_of(object).type != type) throw ProtocolError(fmt::format("expected {}", name));
  return object_of(object);
}

const msgpack::object* find(const void* object, std::string_view key) {
  const msgpack::object_map& map = expect(object, object_type::MAP, "a map").via.map;
  for (const msgpack::object_kv& pair : std::span(map.ptr, map.size)) {
    if (pair.key.type == object_type::STR &&
        std::string_view(pair.key.via.str.ptr, pair.key.via.str.size) == key) {
      return &pair.val;
    }
  }
  return nullptr;
}

}  // namespace

void Packer::begin_map(std::size_t pairs) { msgpack::packer(*this).pack_map(length(pairs)); }
void Packer::begin_array(std::size_t items) { msgpack::packer(*this).pack_array(length(items)); }
void Packer::boolean(bool value) {
  value ? msgpack::packer(*this).pack_true() : msgpack::packer(*this).pack_false();
}
void Packer::integer(std::int64_t value) { msgpack::packer(*this).pack_int64(value); }
void Packer::natural(std::uint64_t value) { msgpack::packer(*this).pack_uint64(value); }
void Packer::real(double value) { msgpack::packer(*this).pack_double(value); }

void Packer::text(std::string_view value) {
  msgpack::packer(*this).pack_str(length(value.size()));
  bytes_ += value;
}

bool Packed::has(std::string_view key) const { return find(object_, key) != nullptr; }

Packed Packed::field(std::string_view key) const {
  const msgpack::object* value = find(object_, key);
  if (value == nullptr) throw ProtocolError(fmt::format("the field '{}' is missing", key));
  return Packed(value);
}

std::size_t Packed::size() const { return expect(object_, object_type::ARRAY, "an array").via.array.size; }

Packed Packed::item(std::size_t position) const {
  if (position >= size()) throw ProtocolError("an array is too short");
  return Packed(&object_of(object_).via.array.ptr[position]);
}

bool Packed::boolean() const { return expect(object_, object_type::BOOLEAN, "true or false").via.boolean; }

std::uint64_t Packed::natural() const {
  return expect(object_, object_type::POSITIVE_INTEGER, "a whole number that is not negative").via.u64;
}

std::int64_t Packed::integer() const {
  if (object_of(object_).type == object_type::NEGATIVE_INTEGER) return object_of(object_).via.i64;
  if (!std::in_range<std::int64_t>(natural())) throw ProtocolError("a number is out of range");
  return static_cast<std::int64_t>(natural());
}

double Packed::real() const {
  const msgpack::object& object = object_of(object_);
  // The library packs a real without a fraction as an integer.
  if (object.type == object_type::POSITIVE_INTEGER) return static_cast<double>(object.via.u64);
  if (object.type == object_type::NEGATIVE_INTEGER) return static_cast<double>(object.via.i64);
  if (object.type != object_type::FLOAT32) expect(object_, object_type::FLOAT64, "a number");
  if (!std::isfinite(object.via.f64)) throw ProtocolError("a number is not finite");
  return object.via.f64;
}

std::string_view Packed::text() const {
  const msgpack::object_str& text = expect(object_, object_type::STR, "text").via.str;
  return {text.ptr, text.size};
}

Unpacked::Unpacked(std::string_view bytes) {
  // The library allocates by the declared counts. Every item takes a byte, so none can exceed the size.
  const msgpack::unpack_limit limit(bytes.size(), bytes.size() / 2, bytes.size(), 0, 0, kDeepest);
  std::size_t used = 0;
  try {
    const auto handle = std::make_shared<msgpack::object_handle>(
        msgpack::unpack(bytes.data(), bytes.size(), used, nullptr, nullptr, limit));
    root_ = std::shared_ptr<const void>(handle, &handle->get());
  } catch (const msgpack::unpack_error& problem) {
    throw ProtocolError(fmt::format("not msgpack ({})", problem.what()));
  }
  if (used != bytes.size()) throw ProtocolError("bytes follow the end of the message");
}

}  // namespace fedsched
