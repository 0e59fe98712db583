// These templates encode structs as msgpack maps with explicit keys, for the network and for the stores.
//
// A struct takes part by specialising `kWireFields`, and a message also `kWireName`. A message is the map
// {"v": version, "type": name, "body": {...}}. A missing field is an error unless it is optional, and an
// unknown one is ignored, so a later release can add optional fields without raising the version.
#pragma once

#include <array>
#include <concepts>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "transport/codec/msgpack_io.hpp"

namespace fedsched {

inline constexpr std::int64_t kWireVersion = 1;

template <class Struct, class Member>
struct WireField {
  std::string_view key;
  Member Struct::* member;
};
template <class Struct, class Member>
WireField(const char*, Member Struct::*) -> WireField<Struct, Member>;

/// A field that is left out while it has its struct's default value.
template <class Struct, class Member>
struct OptionalField {
  std::string_view key;
  Member Struct::* member;
};

template <class Struct, class Member>
OptionalField(const char*, Member Struct::*) -> OptionalField<Struct, Member>;

/// A struct's fields on the wire, as a tuple of WireFields and OptionalFields.
template <class Struct>
inline constexpr std::nullptr_t kWireFields = nullptr;
/// The "type" on the wire of a message, or of an alternative of a variant.
template <class Struct>
inline constexpr std::nullptr_t kWireName = nullptr;

/// How a type is packed. This primary form is for structs with `kWireFields`.
template <class T>
struct Wire {
  static void pack(Packer& out, const T& value) {
    std::apply(
        [&](const auto&... fields) {
          out.begin_map((std::size_t{is_sent(value, fields)} + ... + 0));
          (pack_field(out, value, fields), ...);
        },
        kWireFields<T>);
  }

  static T unpack([[maybe_unused]] const Packed& in) {
    T value{};
    std::apply([&](const auto&... fields) { (unpack_field(in, value, fields), ...); }, kWireFields<T>);
    return value;
  }

 private:
  template <class Member>
  static bool is_sent(const T& /*value*/, const WireField<T, Member>& /*field*/) {
    return true;
  }
  template <class Member>
  static bool is_sent(const T& value, const OptionalField<T, Member>& field) {
    static const T usual{};
    return !(value.*field.member == usual.*field.member);
  }

  template <template <class, class> class Field, class Member>
  static void pack_field(Packer& out, const T& value, const Field<T, Member>& field) {
    if (!is_sent(value, field)) return;
    out.text(field.key);
    Wire<Member>::pack(out, value.*field.member);
  }

  template <template <class, class> class Field, class Member>
  static void unpack_field(const Packed& in, T& value, const Field<T, Member>& field) {
    if (std::is_same_v<Field<T, Member>, OptionalField<T, Member>> && !in.has(field.key)) return;
    value.*field.member = Wire<Member>::unpack(in.field(field.key));
  }
};

template <>
struct Wire<bool> {
  static void pack(Packer& out, bool value) { out.boolean(value); }
  static bool unpack(const Packed& in) { return in.boolean(); }
};

template <std::integral T>
struct Wire<T> {
  static void pack(Packer& out, T value) {
    if constexpr (std::signed_integral<T>) {
      out.integer(value);
    } else {
      out.natural(value);
    }
  }

  static T unpack(const Packed& in) {
    const auto narrow = [](auto wide) {
      if (!std::in_range<T>(wide)) throw ProtocolError("a number is out of range");
      return static_cast<T>(wide);
    };
    return std::signed_integral<T> ? narrow(in.integer()) : narrow(in.natural());
  }
};

/// An enum is packed as its number. It must have `kLast`, its largest value.
template <class T>
  requires std::is_enum_v<T>
struct Wire<T> {
  static void pack(Packer& out, T value) { out.natural(static_cast<std::uint64_t>(value)); }

  static T unpack(const Packed& in) {
    if (in.natural() > static_cast<std::uint64_t>(T::kLast)) throw ProtocolError("a number is out of range");
    return static_cast<T>(in.natural());
  }
};

template <std::floating_point T>
struct Wire<T> {
  static void pack(Packer& out, T value) { out.real(value); }
  static T unpack(const Packed& in) { return static_cast<T>(in.real()); }
};

template <>
struct Wire<std::string> {
  static void pack(Packer& out, const std::string& value) { out.text(value); }
  static std::string unpack(const Packed& in) { return std::string(in.text()); }
};

template <class T>
struct Wire<std::vector<T>> {
  static void pack(Packer& out, const std::vector<T>& items) {
    out.begin_array(items.size());
    for (const auto& item : items) Wire<T>::pack(out, item);
  }

  static std::vector<T> unpack(const Packed& in) {
    std::vector<T> items;
    items.reserve(in.size());
    for (std::size_t i = 0; i < in.size(); ++i) items.push_back(Wire<T>::unpack(in.item(i)));
    return items;
  }
};

template <class T, std::size_t Size>
struct Wire<std::array<T, Size>> {
  static void pack(Packer& out, const std::array<T, Size>& items) {
    out.begin_array(Size);
    for (const T& item : items) Wire<T>::pack(out, item);
  }

  static std::array<T, Size> unpack(const Packed& in) {
    if (in.size() != Size) throw ProtocolError("a list has the wrong length");
    std::array<T, Size> items{};
    for (std::size_t i = 0; i < Size; ++i) items[i] = Wire<T>::unpack(in.item(i));
    return items;
  }
};

/// A map is packed as a list of [key, value].
template <class Key, class Value>
struct Wire<std::map<Key, Value>> {
  static void pack(Packer& out, const std::map<Key, Value>& entries) {
    out.begin_array(entries.size());
    for (const auto& [key, value] : entries) {
      out.begin_array(2);
      Wire<Key>::pack(out, key);
      Wire<Value>::pack(out, value);
    }
  }

  static std::map<Key, Value> unpack(const Packed& in) {
    std::map<Key, Value> entries;
    for (std::size_t i = 0; i < in.size(); ++i) {
      if (in.item(i).size() != 2) throw ProtocolError("a list has the wrong length");
      entries[Wire<Key>::unpack(in.item(i).item(0))] = Wire<Value>::unpack(in.item(i).item(1));
    }
    return entries;
  }
};

/// An optional is packed as a list of no item or one.
template <class T>
struct Wire<std::optional<T>> {
  static void pack(Packer& out, const std::optional<T>& value) {
    out.begin_array(value ? 1 : 0);
    if (value) Wire<T>::pack(out, *value);
  }

  static std::optional<T> unpack(const Packed& in) {
    return in.size() > 0 ? std::optional(Wire<T>::unpack(in.item(0))) : std::nullopt;
  }
};

/// A variant is packed as {"type": name, "body": {...}}.
template <class... Alternatives>
struct Wire<std::variant<Alternatives...>> {
  static void pack(Packer& out, const std::variant<Alternatives...>& value) {
    out.begin_map(2);
    std::visit([&](const auto& body) { pack_named(out, body); }, value);
  }

  template <class Body>
  static void pack_named(Packer& out, const Body& body) {
    out.text("type");
    out.text(kWireName<Body>);
    out.text("body");
    Wire<Body>::pack(out, body);
  }

  static std::variant<Alternatives...> unpack(const Packed& in) {
    const std::string_view type = in.field("type").text();
    std::variant<Alternatives...> value;
    const bool known =
        ((type == kWireName<Alternatives> && (value = Wire<Alternatives>::unpack(in.field("body")), true)) ||
         ...);
    if (!known) throw ProtocolError("a message has a type that is not expected here");
    return value;
  }
};

/// Packs a bare value, without version or type, for use inside something that has a version of its own.
template <class T>
std::string pack(const T& value) {
  Packer out;
  Wire<T>::pack(out, value);
  return out.take();
}

template <class T>
T unpack(std::string_view bytes) {
  return Wire<T>::unpack(Unpacked(bytes).root());
}

template <class Message>
std::string encode(const Message& message) {
  Packer out;
  out.begin_map(3);
  out.text("v");
  out.integer(kWireVersion);
  Wire<std::variant<Message>>::pack_named(out, message);
  return out.take();
}

/// Throws ProtocolError unless the bytes are one of these messages, in this version.
template <class... Messages>
std::variant<Messages...> decode_one_of(std::string_view bytes) {
  const Unpacked message(bytes);
  if (const std::int64_t version = message.root().field("v").integer(); version != kWireVersion) {
    throw ProtocolError("the peer speaks protocol version " + std::to_string(version) +
                        ", and this fedsched speaks " + std::to_string(kWireVersion));
  }
  return Wire<std::variant<Messages...>>::unpack(message.root());
}

template <class Message>
Message decode(std::string_view bytes) {
  return std::get<Message>(decode_one_of<Message>(bytes));
}

}  // namespace fedsched
