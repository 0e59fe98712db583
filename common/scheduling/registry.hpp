#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/base/time.hpp"

namespace fedsched {

struct Model;

/// What one part of a policy (a router, an order or a placer) is made with.
struct PartContext {
  std::uint64_t seed = 0;
  /// For a router: how many clusters the federation has.
  std::size_t clusters = 0;
  /// Set for a learned part.
  std::shared_ptr<const Model> model;
  /// For a placer: how many nodes its cluster has.
  std::size_t nodes = 0;
  /// Above 0 for a placer whose scores come from the policy service: how long an answer may take.
  Time service_deadline = 0;
};

/// A part under the name that users type.
template <class Part>
struct Registered {
  std::string name;
  std::string description;
  /// Throws InputError when the model does not suit the part or the federation.
  std::function<std::unique_ptr<Part>(const PartContext&)> make;
  bool learned = false;
};

template <class Part>
using Registry = std::vector<Registered<Part>>;

/// The `make` of a part that needs nothing from its context.
template <class Part>
std::unique_ptr<Part> make_plain(const PartContext& /*context*/) {
  return std::make_unique<Part>();
}

/// The `make` of a part that draws random numbers.
template <class Part>
std::unique_ptr<Part> make_seeded(const PartContext& context) {
  return std::make_unique<Part>(context.seed);
}

/// Throws InputError, listing the known names. `kind` is "route", "order" or "place".
template <class Part>
const Registered<Part>& find_part(const Registry<Part>& registry, std::string_view kind,
                                  std::string_view name) {
  std::vector<std::string> known;
  for (const Registered<Part>& part : registry) {
    if (part.name == name) return part;
    known.push_back(part.name);
  }
  throw InputError(unknown_word(kind, name, known));
}

}  // namespace fedsched
