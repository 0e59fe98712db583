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

template std::string to_bytes(const Upward&);
template Upward from_bytes(std::string_view);
template std::string to_bytes(const Downward&);
template Downward from_bytes(std::string_view);
template std::string to_bytes(const Cluster&);
template Cluster from_bytes(std::string_view);
template std::string to_bytes(const Deliver&);
template Deliver from_bytes(std::string_view);
template std::string to_bytes(const Ending&);
template Ending from_bytes(std::string_view);
template std::string to_bytes(const Hello&);
template Hello from_bytes(std::string_view);
template std::string to_bytes(const JobSpecPtr&);
template JobSpecPtr from_bytes(std::string_view);
template std::string to_bytes(const PolicyText&);
template PolicyText from_bytes(std::string_view);
template std::string to_bytes(const Rating&);
template Rating from_bytes(std::string_view);
template std::string to_bytes(const RunRecord&);
template RunRecord from_bytes(std::string_view);
template std::string to_bytes(const Shares&);
template Shares from_bytes(std::string_view);

}  // namespace fedsched
