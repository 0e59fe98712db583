// These functions turn a live federation's messages and stored values into bytes and back. The templates of
// live_wire.hpp are slow to compile, so they are instantiated once, in live_codec.cpp.
#pragma once

#include "common/model/live_messages.hpp"
#include "transport/codec/msgpack_io.hpp"

namespace fedsched {

/// T is one of ToGlobal, ToLocal, and the types that live_codec.cpp lists.
template <class T>
std::string to_bytes(const T& value);
/// Throws ProtocolError.
template <class T>
T from_bytes(std::string_view bytes);

}  // namespace fedsched
