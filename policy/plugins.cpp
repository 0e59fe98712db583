#include "policy/plugins.hpp"

#include <dlfcn.h>
#include <fedsched/plugin.hpp>
#include <fmt/format.h>

#include <cstdlib>

#include "common/base/files.hpp"
#include "common/base/process.hpp"
#include "policy/plugin_parts.hpp"

namespace fedsched {

// The build defines these beside each registry.
void add_part(Registered<Router> part);
void add_part(Registered<Order> part);
void add_part(Registered<Placer> part);
void add_part(Registered<Controller> part);

namespace {

constexpr const char* kPluginsVariable = "FEDSCHED_PLUGINS";

template <class Function>
using Make = std::function<Function(const plugin::Start&)>;

class PluginParts final : public plugin::Parts {
 public:
  void add_route(const char* name, const char* description, RouteScore score) override {
    add(route_registry(), name, description, [=](const plugin::Start& /*start*/) { return score; });
  }
  void add_order(const char* name, const char* description, plugin::Order score) override {
    add(order_registry(), name, description, [=](const plugin::Start& /*start*/) { return score; });
  }
  void add_place(const char* name, const char* description, PlaceScore score) override {
    add(place_registry(), name, description, [=](const plugin::Start& /*start*/) { return score; });
  }
  void add_stateful_route(const char* name, const char* description, Make<plugin::Route> make) override {
    add(route_registry(), name, description, std::move(make));
  }
  void add_stateful_order(const char* name, const char* description, Make<plugin::Order> make) override {
    add(order_registry(), name, description, std::move(make));
  }
  void add_stateful_place(const char* name, const char* description, Make<plugin::Place> make) override {
    add(place_registry(), name, description, std::move(make));
  }
  void add_controller(const char* name, const char* description, Make<plugin::Control> make) override {
    add(controller_registry(), name, description, std::move(make));
  }

 private:
  template <class Part, class Maker>
  static void add(const Registry<Part>& registry, const std::string& name, const char* description,
                  Maker make) {
    if (name.empty() || name.find_first_of("/+, ") != std::string::npos ||
        std::ranges::count(registry, name, &Registered<Part>::name) > 0)
      throw InputError(
          fmt::format("the name {} is taken, or has one of / + , or a space; choose another", quote(name)));
    add_part(Registered<Part>{name, description, [make = std::move(make)](const PartContext& context) {
                                return adapt(make(plugin::Start{context.seed}));
                              }});
  }
};

}  // namespace

void load_plugin(const std::filesystem::path& file) {
  static std::vector<std::string> loaded;
  check_readable(file);
  const std::string path = std::filesystem::canonical(file);
  if (std::ranges::count(loaded, path) > 0) return;
  if (path.find(':') != std::string::npos)
    throw InputError(printable(path) + ": a plugin's path cannot have a colon; move it");
  void* const library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = library != nullptr ? ::dlsym(library, "fedsched_register") : nullptr;
  if (entry == nullptr)
    throw InputError(printable(::dlerror()) +
                     "; a plugin is a shared library that defines fedsched_register");
  PluginParts parts;
  reinterpret_cast<decltype(&fedsched_register)>(entry)(parts);
  loaded.push_back(path);
  ::setenv(kPluginsVariable, join(loaded, ":").c_str(), 1);
}

void load_inherited_plugins() {
  for (const std::string& file : split(environment_variable(kPluginsVariable), ":")) load_plugin(file);
}

}  // namespace fedsched
