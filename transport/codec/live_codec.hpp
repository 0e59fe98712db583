// A live federation's messages and stored values as bytes, without the cost of compiling their wire forms
// again.
#pragma once

#include "common/model/live_messages.hpp"
#include "transport/codec/msgpack_io.hpp"

namespace fedsched {

/// For ToGlobal, ToLocal, and the types that live_codec.cpp lists.
template <class T>
std::string to_bytes(const T& value);
/// Throws ProtocolError.
template <class T>
T from_bytes(std::string_view bytes);

}  // namespace fedsched
