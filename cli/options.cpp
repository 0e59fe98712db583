#include "cli/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/files.hpp"
#include "common/base/random.hpp"
#include "common/parse/quantity.hpp"
#include "policy/plugins.hpp"

namespace fedsched {

Option path_option(std::string name, std::string value, std::string help, std::filesystem::path& target,
                   Occurs occurs) {
  return {std::move(name), std::move(value), std::move(help),
          [&target](const std::string& text) { target = text; }, occurs};
}

Option count_option(std::string name, std::string help, std::int64_t& target, std::int64_t least,
                    std::int64_t most) {
  return {std::move(name), "N", std::move(help),
          [&target, least, most](const std::string& text) { target = parse_count(text, least, most); }};
}

Option switch_option(std::string name, std::string help, bool& target) {
  return {std::move(name), "", std::move(help),
          [&target](const std::string& text) { target = parse_switch(text); }};
}

Option seed_option(std::uint64_t& target, std::string help) {
  return {"--seed", "N", std::move(help), [&target](const std::string& text) {
            target = static_cast<std::uint64_t>(parse_count(text, 0, kMaxSeed));
          }};
}

Option model_option(std::map<std::string, std::filesystem::path>& target) {
  const auto set = [&target](const std::string& text) {
    const std::size_t mark = text.find('=');
    if (mark == std::string::npos || mark == 0 || mark + 1 == text.size()) {
      throw InputError(quote(text) + " is not NAME=FILE; write, for example, rlsk=rlsk.model");
    }
    if (!target.try_emplace(text.substr(0, mark), text.substr(mark + 1)).second) {
      throw InputError(quote(text.substr(0, mark)) + " gets two models; give one");
    }
  };
  return {"--model", "NAME=FILE", "The model of a learned part; give one for each", set, Occurs::kRepeated};
}

void warn_of_unused_models(const std::vector<std::string>& policies,
                           const std::map<std::string, std::filesystem::path>& models) {
  for (const auto& model : models) {
    if (std::ranges::any_of(policies,
                            [&](const std::string& policy) { return uses_model(policy, model.first); }))
      continue;
    fmt::print(stderr, "fedsched: --model {} has no effect: no part of {} goes by that name\n", model.first,
               join(policies, ", "));
  }
}

Option plugin_option() {
  return {"--plugin", "FILE", "A shared library with routes, orders or places of your own; may be repeated",
          load_plugin, Occurs::kRepeated};
}

Option controller_option(std::string& target) {
  return {"--controller", "NAME",
          "Moves jobs and parks nodes, beside the policy; such as threshold or q-learning",
          [&target](const std::string& text) {
            target = find_part(controller_registry(), "controller", text).name;
          }};
}

std::string with_controller(const std::string& policy, const std::string& controller) {
  if (controller.empty()) return policy;
  if (policy.find('+') != std::string::npos)
    throw InputError(quote(policy) + " already names a controller; leave out --controller");
  return policy + "+" + controller;
}

std::vector<Option> service_options(ServiceAddress& target) {
  const auto set_deadline = [&target](const std::string& text) {
    target.deadline = parse_time(text);
    if (target.deadline == 0 || target.deadline > 60 * kSecond)
      throw InputError(quote(text) + " is not allowed; write a time above 0 and up to 60s, such as 50ms");
  };
  return {{"--policy-service", "ENDPOINT",
           "Where ppo gets its learned score, instead of --model; see `fedsched serve-policy`",
           [&target](const std::string& text) { target.endpoint = text; }},
          {"--service-deadline", "TIME", "How long an answer may take (default 50ms)", set_deadline}};
}

void note_given(std::vector<Option>& options, std::string& given) {
  for (Option& option : options) {
    option.set = [&given, name = option.name, set = option.set](const std::string& text) {
      given = name;
      set(text);
    };
  }
}

void refuse_overwriting(const std::filesystem::path& input, const std::filesystem::path& output) {
  if (same_file(input, output)) {
    throw InputError(output.string() + ": writing this would destroy an input; choose another --out");
  }
}

}  // namespace fedsched
