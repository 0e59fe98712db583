#include "transport/http/routing.hpp"

#include <brotli/decode.h>
#include <zlib.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace fedsched {
namespace {

std::string query_decoded(std::string text) {
  std::ranges::replace(text, '+', ' ');
  return percent_decoded(text);
}

/// Returns what the parameters of an HttpRoute's path stand for, or nothing if `path` does not match.
std::optional<std::vector<std::string>> match_path(std::string_view pattern, std::string_view path) {
  std::vector<std::string> parameters;
  for (std::size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    if (!path.starts_with(pattern.substr(0, open))) return std::nullopt;
    path.remove_prefix(open);
    pattern.remove_prefix(pattern.find('}') + 1);
    const bool is_last = pattern.find('{') == std::string_view::npos;
    const std::size_t length =
        is_last ? path.size() - std::min(pattern.size(), path.size()) : std::min(path.find('/'), path.size());
    if (length == 0) return std::nullopt;
    parameters.emplace_back(path.substr(0, length));
    path.remove_prefix(length);
  }
  return path == pattern ? std::optional(std::move(parameters)) : std::nullopt;
}

// These two fill `plain` as far as they can, cut it there, and return whether the stream has ended.

bool inflate_into(std::string& packed, std::string& plain) {
  constexpr int kGzipOrZlib = 32;
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_out = static_cast<uInt>(plain.size());
  const bool has_ended =
      inflateInit2(&stream, MAX_WBITS + kGzipOrZlib) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  plain.resize(stream.total_out);
  inflateEnd(&stream);
  return has_ended;
}

bool unbrotli_into(const std::string& packed, std::string& plain) {
  std::size_t size = plain.size();
  const BrotliDecoderResult result =
      BrotliDecoderDecompress(packed.size(), reinterpret_cast<const std::uint8_t*>(packed.data()), &size,
                              reinterpret_cast<std::uint8_t*>(plain.data()));
  plain.resize(size);
  return result == BROTLI_DECODER_RESULT_SUCCESS;
}

}  // namespace

void set_target(std::string_view target, HttpRequest& request) {
  const std::size_t mark = std::min(target.find('?'), target.size());
  request.path = percent_decoded(target.substr(0, mark));
  for (const std::string& pair : split(target.substr(std::min(mark + 1, target.size())), "&")) {
    const std::size_t sign = std::min(pair.find('='), pair.size());
    request.query.emplace(query_decoded(pair.substr(0, sign)),
                          query_decoded(pair.substr(std::min(sign + 1, pair.size()))));
  }
}

HttpResponse too_large_response() {
  return error_response(413, "the request is larger than 8 MiB; split it");
}

std::optional<HttpResponse> decode_body(HttpRequest& request) {
  const auto header = request.headers.find("content-encoding");
  const std::string encoding = header != request.headers.end() ? lower_case(header->second) : "";
  if (request.body.empty() || (encoding != "gzip" && encoding != "deflate" && encoding != "br"))
    return std::nullopt;
  std::string plain(kMaxRequestBytes + 1, '\0');
  const bool is_whole =
      encoding == "br" ? unbrotli_into(request.body, plain) : inflate_into(request.body, plain);
  if (plain.size() > kMaxRequestBytes) return too_large_response();
  if (!is_whole) return error_response(400, "the request's body is not valid " + encoding);
  request.body = std::move(plain);
  return std::nullopt;
}

HttpResponse route(const HttpService& service, HttpRequest& request) {
  for (const HttpRoute& each : service.routes) {
    if (each.method != request.method) continue;
    if (std::optional<std::vector<std::string>> parameters = match_path(each.path, request.path)) {
      request.path_parameters = std::move(*parameters);
      return each.handler(request);
    }
  }
  return service.not_found(request);
}

}  // namespace fedsched
