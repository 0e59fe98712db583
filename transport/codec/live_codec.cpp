#include "transport/codec/live_codec.hpp"

#include "transport/codec/live_wire.hpp"

namespace fedsched {

template <class T>
std::string to_bytes(const T& value) {
  return pack(value);
}

template <class T>
T from_bytes(std::string_view bytes) {
  return unpack<T>(bytes);
}

template std::string to_bytes(const ToGlobal&);
template ToGlobal from_bytes(std::string_view);
template std::string to_bytes(const ToLocal&);
template ToLocal from_bytes(std::string_view);
template std::string to_bytes(const Cluster&);
template Cluster from_bytes(std::string_view);
template std::string to_bytes(const Deliver&);
template Deliver from_bytes(std::string_view);
template std::string to_bytes(const AttemptEnd&);
template AttemptEnd from_bytes(std::string_view);
template std::string to_bytes(const Hello&);
template Hello from_bytes(std::string_view);
template std::string to_bytes(const JobSpecPtr&);
template JobSpecPtr from_bytes(std::string_view);
template std::string to_bytes(const SerializedPolicy&);
template SerializedPolicy from_bytes(std::string_view);
template std::string to_bytes(const Rules&);
template Rules from_bytes(std::string_view);
template std::string to_bytes(const Scorecard&);
template Scorecard from_bytes(std::string_view);
template std::string to_bytes(const RunRecord&);
template RunRecord from_bytes(std::string_view);
template std::string to_bytes(const InstanceRanges&);
template InstanceRanges from_bytes(std::string_view);
template std::string to_bytes(const QueueAllowances&);
template QueueAllowances from_bytes(std::string_view);

}  // namespace fedsched
