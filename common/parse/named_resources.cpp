#include "common/parse/named_resources.hpp"

#include <fmt/format.h>

#include <map>

#include "common/base/text.hpp"
#include "common/parse/document.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kMostNames = 100;

using AmountsByName = std::map<std::string, std::int64_t>;

void add_resource(AmountsByName& amounts, std::string_view name, std::string_view amount) {
  if (!amounts.insert(parse_named_resource(name, amount)).second)
    throw InputError(quote(name) + " is named twice; name it once");
  if (amounts.size() > kMostNames)
    throw InputError(fmt::format("there are more than {} resources; name fewer", kMostNames));
}

Resources::Named without_zeros(AmountsByName amounts) {
  std::erase_if(amounts, [](const auto& entry) { return entry.second == 0; });
  return Resources::Named({amounts.begin(), amounts.end()});
}

}  // namespace

Resources::Named::Entry parse_named_resource(std::string_view name, std::string_view amount) {
  constexpr std::size_t kLongestName = 317;  // as in Kubernetes
  const std::string word = lower_case(name);
  if (word.empty() || word.size() > kLongestName ||
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_./") != std::string::npos)
    throw InputError(quote(name) +
                     " cannot name a resource; write letters, digits and -_./, as in amd.com/gpu");
  const std::string own = word == "nvidia.com/gpu" ? "gpu" : word;
  if (std::ranges::count(kResourceNames, own) > 0)
    throw InputError(fmt::format("{} has a key of its own; write it as `{}`", quote(name), own));
  try {
    return {std::string(name), parse_whole_quantity(amount)};
  } catch (const InputError& problem) {
    throw InputError(fmt::format("{}: {}", name, problem.what()));
  }
}

Resources::Named parse_named_resources(std::string_view text) {
  AmountsByName amounts;
  for (const std::string& pair : split(text, " \t,")) {
    const std::size_t mark = pair.find('=');
    if (mark == std::string::npos)
      throw InputError(quote(pair) + " is not NAME=AMOUNT; write, for example, amd.com/gpu=1");
    add_resource(amounts, std::string_view(pair).substr(0, mark), std::string_view(pair).substr(mark + 1));
  }
  return without_zeros(std::move(amounts));
}

Resources::Named read_named_resources(const Document& value) {
  if (value.is_single()) return value.read(value.any_text(), parse_named_resources);
  AmountsByName amounts;
  for (const std::string& name : value.keys())
    value.read(value.at(name).text(), [&](std::string_view text) { add_resource(amounts, name, text); });
  return without_zeros(std::move(amounts));
}

std::string format_named_resources(const Resources::Named& resources) {
  std::vector<std::string> pairs;
  for (const auto& [name, amount] : resources.entries()) pairs.push_back(name + "=" + format_whole(amount));
  return join(pairs, " ");
}

}  // namespace fedsched
