// A Registry maps the names that users type to the factories of one kind of policy part: routes, orders,
// places or controllers. The build lists the built-in parts (see `fedsched_parts` in CMake), and plugins
// append theirs.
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

/// A PartContext holds the arguments for making one part of a policy: a router, an order or a placer.
struct PartContext {
  std::uint64_t seed = 0;
  /// For a router: how many clusters the federation has.
  std::size_t clusters = 0;
  /// The model of a learned part; otherwise null.
  std::shared_ptr<const Model> model;
  /// For a placer: how many nodes its cluster has.
  std::size_t nodes = 0;
  /// How long the policy service may take to answer. Above 0 only for a placer whose scores come from there.
  Time service_deadline = 0;
};

/// A Registered is one entry of a registry: a part's name, description and factory.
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

/// Finds a part by name. Throws InputError, listing the known names; `kind` is the message's word for the
/// part, such as "route", "order" or "place".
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
