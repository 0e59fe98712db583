// A Policy names a route, an order, a placer and perhaps a controller, and makes those parts for the agents.
// This header turns what a user typed into a Policy, for replays and live federations alike.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/inference/model.hpp"
#include "common/scheduling/order.hpp"
#include "global/controllers/controller.hpp"
#include "global/router.hpp"
#include "local/placer.hpp"
#include "transport/zmq/score_link.hpp"

namespace fedsched {

/// Models by the name of the learned part, or of the preset, that each is for.
using Models = std::map<std::string, std::shared_ptr<const Model>>;

/// Loads the files of `--model NAME=FILE`. Throws InputError for a name that is no learned part, a damaged
/// file, or a model that `add_model` refuses.
Models load_models(const std::map<std::string, std::filesystem::path>& files);

/// Throws InputError for a model that was made for another part, or for a feature set that this release does
/// not know.
void add_model(Models& models, const std::string& name, Model model);

/// A Preset is a short name for a combination of parts.
struct Preset {
  std::string name;
  /// ROUTE/ORDER/PLACE.
  std::string parts;
  std::string description;
};

const std::vector<Preset>& presets();

/// Where the policy service listens, and how long its answer may take.
struct ServiceAddress {
  /// Empty unless `ppo` takes its learned score from the policy service.
  std::string endpoint;
  Time deadline = 50'000;
};

/// A comparison takes this name for what a history says really happened, beside its policies.
inline constexpr const char* kAsRan = "as-ran";

/// A route, an order, a place and perhaps a controller, with the models that they need.
struct Policy {
  /// As the user typed it.
  std::string name;
  std::string route;
  std::string order;
  std::string place;
  Models models;
  std::string controller;
  ServiceAddress service;
  /// If set, takes the place of an endpoint: it makes a service inside this process, for one replay.
  std::function<std::shared_ptr<ScoreLink>()> own_service;

  /// The placer that decides. It is `best-fit` in place of `learned` if the model has no network for that.
  [[nodiscard]] std::string placer() const;
  /// Such a Policy has a name and no parts.
  [[nodiscard]] bool is_as_ran() const { return name == kAsRan; }
  [[nodiscard]] std::string parts() const {
    if (is_as_ran()) return name;
    return route + "/" + order + "/" + placer() + (controller.empty() ? "" : "+" + controller);
  }
  [[nodiscard]] bool asks_service() const {
    return place == "ppo" && (!service.endpoint.empty() || own_service);
  }
  /// The names of the policy's learned parts, each once.
  [[nodiscard]] std::vector<std::string> learned_parts() const;

  // `seed` is the run's. These throw InputError if a model is missing or does not suit.
  [[nodiscard]] std::unique_ptr<Router> make_router(std::uint64_t seed, std::size_t clusters) const;
  [[nodiscard]] std::unique_ptr<Order> make_order(std::uint64_t seed = 0) const;
  [[nodiscard]] std::unique_ptr<Placer> make_placer(std::uint64_t seed, ClusterId cluster,
                                                    std::size_t nodes) const;
  // These two return null if the policy has no controller, or asks no service.
  [[nodiscard]] std::unique_ptr<Controller> make_controller(std::uint64_t seed) const;
  [[nodiscard]] std::shared_ptr<ScoreLink> make_service_link() const;
  /// Throws what making the parts would, so that a run fails before it starts.
  void check(const Federation& federation) const;
};

/// Parses a preset's name, a placer's name or ROUTE/ORDER/PLACE, each with or without +CONTROLLER. Throws
/// InputError, listing what is known.
Policy parse_policy(const std::string& name, const Models& models = {});

/// Like `parse_policy`, but it takes `as-ran` too.
Policy parse_compared_policy(const std::string& name, const Models& models = {});

/// The NAME in `--model NAME=FILE` for a learned part of the policy. A preset with a model of its own goes by
/// its own name, so that several can be compared.
std::string model_name(const std::string& policy, const std::string& part);
/// Whether `--model NAME=FILE` has any effect on the policy.
bool uses_model(const std::string& policy, const std::string& name);

}  // namespace fedsched
