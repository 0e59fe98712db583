#include "experiments/policy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/random.hpp"
#include "common/scorer.hpp"
#include "experiments/shipped_models.hpp"

namespace fedsched {
namespace {

template <class Part>
std::vector<std::string> names_in(const Registry<Part>& registry, bool only_learned = false) {
  std::vector<std::string> names;
  for (const Registered<Part>& part : registry) {
    if (part.learned || !only_learned) names.push_back(part.name);
  }
  return names;
}

InputError unknown_policy(const std::string& name) {
  std::vector<std::string> known;
  for (const Preset& preset : presets()) known.push_back(preset.name);
  return InputError(fmt::format("{}, or ROUTE/ORDER/PLACE with\n  ROUTE  {}\n  ORDER  {}\n  PLACE  {}",
                                unknown_word("policy", name, known), join(names_in(route_registry()), ", "),
                                join(names_in(order_registry()), ", "),
                                join(names_in(place_registry()), ", ")));
}

template <class Part>
std::unique_ptr<Part> make(const Registered<Part>& part, const Models& models, PartContext context) {
  if (part.learned) {
    const auto model = models.find(part.name);
    if (model == models.end()) {
      throw InputError(
          fmt::format("{0} needs a model; make one with `fedsched train --policy {0}` and pass it as "
                      "--model {0}=FILE",
                      part.name));
    }
    context.model = model->second;
  }
  return part.make(context);
}

/// A preset with a model of its own goes by its own name, so that several can be compared.
std::string model_name(const std::string& policy, const std::string& part) {
  return part == kLearned && std::ranges::count(shipped_model_names(), policy) > 0 ? policy : part;
}

}  // namespace

Models load_models(const std::map<std::string, std::filesystem::path>& files) {
  std::vector<std::string> learned = names_in(route_registry(), true);
  for (const std::vector<std::string>& more : {names_in(place_registry(), true), shipped_model_names()}) {
    std::ranges::copy_if(more, std::back_inserter(learned),
                         [&](const std::string& name) { return std::ranges::count(learned, name) == 0; });
  }
  Models models;
  for (const auto& [name, file] : files) {
    if (std::ranges::count(learned, name) == 0)
      throw InputError(unknown_word("learned policy", name, learned));
    const auto& model = models[name] = std::make_shared<const Model>(load_model(file));
    if (model->method != (shipped_model(name) ? kLearned : name)) {
      throw InputError(fmt::format("{}: this model was trained for {}, not for '{}'; pass one that was",
                                   file.string(), quote(model->method), name));
    }
  }
  return models;
}

const std::vector<Preset>& presets() {
  static const std::vector<Preset> all = {
      {"learned", "learned/learned/learned",
       "The default: a short makespan and short completion times at once"},
      {"learned-makespan", "learned/learned/learned", "The same parts, trained for makespan alone"},
      {"learned-jct", "learned/learned/learned", "The same parts, trained for completion time"},
      {"least-load", "least-load/fifo/kube", "What a federation of stock Kubernetes clusters does"},
      {"random", "random/fifo/random", "Any cluster, any node"},
      {"round-robin", "round-robin/fifo/round-robin", "Clusters in turn, nodes in turn"},
      {"first-fit", "first-fit/fifo/first-fit", "The first cluster with room, the first node with room"},
      {"ray", "ray/fifo/kube", "Ray's hybrid policy over stock Kubernetes clusters"},
      {"rlsk", "rlsk/fifo/kube", "The learned router over stock Kubernetes clusters"},
      {"ppo", "least-load/fifo/ppo", "The learned node scorer under the stock router"},
  };
  return all;
}

Policy parse_policy(const std::string& name, const Models& models) {
  const auto preset = std::ranges::find(presets(), name, &Preset::name);
  const std::vector<std::string> parts = split(preset != presets().end() ? preset->parts : name, "/");
  if (parts.size() != 3) throw unknown_policy(name);
  Policy policy{name, parts[0], parts[1], parts[2], {}};
  for (const std::string& part : policy.learned_parts()) {
    const std::string key = model_name(name, part);
    if (const auto model = models.find(key); model != models.end()) {
      policy.models[part] = model->second;
    } else if (const std::shared_ptr<const Model> shipped = shipped_model(key)) {
      policy.models[part] = shipped;
    }
  }
  return policy;
}

bool uses_model(const std::string& policy, const std::string& name) {
  return std::ranges::any_of(parse_policy(policy).learned_parts(),
                             [&](const std::string& part) { return model_name(policy, part) == name; });
}

std::vector<std::string> Policy::learned_parts() const {
  std::vector<std::string> names;
  if (find_part(route_registry(), "route", route).learned) names.push_back(route);
  if (find_part(order_registry(), "order", order).learned) names.push_back(order);
  if (find_part(place_registry(), "place", place).learned) names.push_back(place);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::unique_ptr<Router> Policy::make_router(std::uint64_t seed, std::size_t clusters) const {
  return make(find_part(route_registry(), "route", route), models,
              {derive_seed(seed, "route"), clusters, {}});
}

std::unique_ptr<Order> Policy::make_order() const {
  return make(find_part(order_registry(), "order", order), models, {});
}

std::unique_ptr<Placer> Policy::make_placer(std::uint64_t seed, ClusterId cluster) const {
  return make(find_part(place_registry(), "place", place), models,
              {derive_seed(seed, "place", cluster), 0, {}});
}

void Policy::check(std::size_t clusters) const {
  require(make_router(0, clusters) && make_order() && make_placer(0, 0), "a registered part can be made");
}

}  // namespace fedsched
