#include "transport/http/address.hpp"

#include <arpa/inet.h>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {

HttpAddress HttpAddress::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || colon == 0)
    throw InputError(quote(text) + " is not HOST:PORT; write, for example, 127.0.0.1:7400");
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {std::string(host), static_cast<int>(parse_count(text.substr(colon + 1), 0, 65535))};
}

bool HttpAddress::is_loopback() const {
  in_addr number{};
  return host == "localhost" || host == "::1" ||
         (::inet_pton(AF_INET, host.c_str(), &number) == 1 && ntohl(number.s_addr) >> 24 == 127);
}

}  // namespace fedsched
