#include "policy/policy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/random.hpp"
#include "common/inference/decider.hpp"
#include "common/inference/scorer.hpp"
#include "policy/feature_sets.hpp"
#include "policy/shipped_models.hpp"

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
  if (part.learned && context.service_deadline == 0) {
    const auto model = models.find(part.name);
    if (model == models.end() && part.name == kImported)
      throw InputError(
          "imported needs a model; make one with `fedsched model import` and pass it as --model "
          "imported=FILE");
    if (model == models.end()) {
      throw InputError(fmt::format(
          "{0} needs a model; make one with `fedsched train --{1} {0}` and pass it as --model {0}=FILE",
          part.name, std::is_same_v<Part, Controller> ? "controller" : "policy"));
    }
    context.model = model->second;
  }
  return part.make(context);
}

}  // namespace

std::string model_name(const std::string& policy, const std::string& part) {
  const std::string preset = policy.substr(0, policy.find('+'));
  return part == kLearned && std::ranges::count(shipped_model_names(), preset) > 0 ? preset : part;
}

void add_model(Models& models, const std::string& name, Model model) {
  if (const auto shipped = shipped_model(name); model.method != (shipped ? shipped->method : name)) {
    throw InputError(fmt::format("{}: this model was trained for {}, not for '{}'; pass one that was",
                                 model.source, quote(model.method), name));
  }
  check_feature_sets(model);
  models[name] = std::make_shared<const Model>(std::move(model));
}

Models load_models(const std::map<std::string, std::filesystem::path>& files) {
  std::vector<std::string> learned = names_in(route_registry(), true);
  for (const std::vector<std::string>& more :
       {names_in(place_registry(), true), names_in(controller_registry(), true), shipped_model_names()}) {
    std::ranges::copy_if(more, std::back_inserter(learned),
                         [&](const std::string& name) { return std::ranges::count(learned, name) == 0; });
  }
  Models models;
  for (const auto& [name, file] : files) {
    if (std::ranges::count(learned, name) == 0)
      throw InputError(unknown_word("learned policy", name, learned));
    add_model(models, name, load_model(file));
  }
  return models;
}

const std::vector<Preset>& presets() {
  static const std::vector<Preset> all = {
      {"learned", "learned/learned/learned",
       "The default: short waits while jobs keep coming, and an early end to a batch"},
      {"learned-makespan", "learned/learned/learned", "The same parts, trained for makespan alone"},
      {"learned-jct", "learned/learned/learned", "The same parts, trained for completion time"},
      {"least-load", "least-load/fifo/kube", "What a federation of stock Kubernetes clusters does"},
      {"random", "random/fifo/random", "Any cluster, any node"},
      {"round-robin", "round-robin/fifo/round-robin", "Clusters in turn, nodes in turn"},
      {"first-fit", "first-fit/fifo/first-fit", "The first cluster with room, the first node with room"},
      {"ray", "ray/fifo/kube", "Ray's hybrid policy over stock Kubernetes clusters"},
      {"easy", "best-fit/easy/best-fit",
       "The usual HPC scheduler: first come first served, with EASY backfilling"},
      {"easy-plus", "best-fit/easy-plus/best-fit",
       "EASY++: backfills by predicted run times, shortest first"},
      {"smallest-area", "best-fit/smallest-area/best-fit",
       "EASY with predicted run times, which backfills the least work first"},
      {"best-effort", "best-fit/fifo/best-fit", "The oldest job that fits goes first, with no reservation"},
      {"rlsk", "rlsk/fifo/kube", "The learned router over stock Kubernetes clusters"},
      {"ppo", "least-load/fifo/ppo", "The learned node scorer under the stock router"},
      {"rlsk-ppo", "rlsk/shortest/ppo",
       "The learned router over the learned node scorer, with shipped models"},
      {"hierrl", "hierrl/hierrl/best-fit", "HierRL's two agents, with a shipped model"},
      {"drs", "least-load/fifo/drs", "The placer that sees network and disk, under the stock router"},
  };
  return all;
}

Policy parse_policy(const std::string& name, const Models& models) {
  const std::size_t plus = name.find('+');
  const std::string base = name.substr(0, plus);
  if (base == kAsRan)
    throw InputError(
        "as-ran is what a history says happened, and cannot decide anything; name it, as it is, in `compare` "
        "or `replay`");
  const auto preset = std::ranges::find(presets(), base, &Preset::name);
  std::vector<std::string> parts = split(preset != presets().end() ? preset->parts : base, "/");
  if (parts.size() == 1 && std::ranges::count(names_in(place_registry()), base) > 0)
    parts = {"least-load", "fifo", base};
  if (parts.size() != 3) throw unknown_policy(base);
  Policy policy{name, parts[0], parts[1], parts[2], {}, {}, {}, {}};
  if (plus != std::string::npos)
    policy.controller = find_part(controller_registry(), "controller", name.substr(plus + 1)).name;
  for (const std::string& part : policy.learned_parts()) {
    const std::string key = model_name(name, part);
    if (const auto model = models.find(key); model != models.end()) {
      policy.models[part] = model->second;
    } else if (const std::shared_ptr<const Model> shipped = shipped_model(key)) {
      policy.models[part] = shipped;
    } else if (const std::shared_ptr<const Model> own = shipped_model(base, part)) {
      policy.models[part] = own;
    }
  }
  return policy;
}

Policy parse_compared_policy(const std::string& name, const Models& models) {
  return name == kAsRan ? Policy{name, {}, {}, {}, {}, {}, {}, {}} : parse_policy(name, models);
}

bool uses_model(const std::string& policy, const std::string& name) {
  return std::ranges::any_of(parse_compared_policy(policy).learned_parts(),
                             [&](const std::string& part) { return model_name(policy, part) == name; });
}

std::string Policy::placer() const {
  const auto model = models.find(kLearned);
  const bool gives_way =
      place == kLearned && model != models.end() && !model->second->networks.contains("place");
  return gives_way ? "best-fit" : place;
}

std::vector<std::string> Policy::learned_parts() const {
  std::vector<std::string> names;
  if (is_as_ran()) return names;
  const auto add_if_learned = [&](const auto& part) {
    if (part.learned && std::ranges::count(names, part.name) == 0) names.push_back(part.name);
  };
  add_if_learned(find_part(route_registry(), "route", route));
  add_if_learned(find_part(order_registry(), "order", order));
  add_if_learned(find_part(place_registry(), "place", place));
  if (!controller.empty()) add_if_learned(find_part(controller_registry(), "controller", controller));
  return names;
}

std::unique_ptr<Router> Policy::make_router(std::uint64_t seed, std::size_t clusters) const {
  return make(find_part(route_registry(), "route", route), models,
              {derive_seed(seed, "route"), clusters, {}});
}

std::unique_ptr<Order> Policy::make_order(std::uint64_t seed) const {
  return make(find_part(order_registry(), "order", order), models, {derive_seed(seed, "order"), 0, {}});
}

std::unique_ptr<Placer> Policy::make_placer(std::uint64_t seed, ClusterId cluster, std::size_t nodes) const {
  return make(find_part(place_registry(), "place", placer()), models,
              {derive_seed(seed, "place", cluster), 0, {}, nodes, asks_service() ? service.deadline : 0});
}

std::unique_ptr<Controller> Policy::make_controller(std::uint64_t seed) const {
  return controller.empty() ? nullptr
                            : make(find_part(controller_registry(), "controller", controller), models,
                                   {derive_seed(seed, "control"), 0, {}});
}

std::shared_ptr<ScoreLink> Policy::make_service_link() const {
  if (!asks_service()) return nullptr;
  return own_service ? own_service() : connect_to_service(service.endpoint);
}

void Policy::check(const Federation& federation) const {
  require(make_router(0, federation.clusters.size()) && make_order() &&
              (controller.empty() || make_controller(0)) && (!asks_service() || make_service_link()),
          "a registered part can be made");
  for (const Cluster& cluster : federation.clusters)
    require(make_placer(0, 0, cluster.node_count()) != nullptr, "a placer can be made");
}

}  // namespace fedsched
