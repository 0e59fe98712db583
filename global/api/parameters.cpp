#include "global/api/parameters.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

std::string value_of(const std::map<std::string, std::string>& values, const std::string& key) {
  const auto found = values.find(key);
  return found != values.end() ? found->second : "";
}

}  // namespace

std::string header_of(const HttpRequest& request, const std::string& name) {
  return value_of(request.headers, name);
}

Document body_of(const HttpRequest& request, const std::string& name) {
  constexpr std::size_t kMostValues = 1'000'000;
  return Document::parse_json(request.body, name, kMostValues);
}

std::string query_text(const HttpRequest& request, const std::string& key) {
  return value_of(request.query, key);
}

std::int64_t query_number(const HttpRequest& request, const std::string& key, std::int64_t most,
                          std::int64_t if_absent) {
  try {
    return request.query.contains(key) ? parse_count(request.query.at(key), 0, most) : if_absent;
  } catch (const InputError& problem) {
    throw InputError(key + ": " + problem.what());
  }
}

bool wants_forecast(const HttpRequest& request, bool usual) {
  const auto found = request.query.find("forecast");
  return found != request.query.end() ? parse_switch(found->second) : usual;
}

JobId job_id_of(const HttpRequest& request) {
  const std::string& text = request.path_parameters.at(0);
  if (text.size() > 15 || text.find_first_not_of("0123456789") != std::string::npos)
    throw Rejection(Rejection::Kind::kUnknown, "there is no job " + quote(text));
  return std::stoull(text);
}

}  // namespace fedsched
