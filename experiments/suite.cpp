#include "experiments/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "common/document.hpp"
#include "common/files.hpp"
#include "common/quantity.hpp"
#include "common/random.hpp"
#include "experiments/policy.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

/// A variable's value is the user's own path, so it is relative to the working folder and not to the suite.
fs::path expand(std::string_view text, const fs::path& folder) {
  const bool from_variable = text.starts_with("${");
  std::string path;
  for (std::size_t open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos)
      throw InputError(quote(text) + " opens ${ without closing it; add the }");
    const std::string name(text.substr(open + 2, close - open - 2));
    const char* const value = std::getenv(name.c_str());
    if (value == nullptr || *value == '\0') {
      throw InputError(
          fmt::format("the environment variable {} is not set; set it, or write the path", quote(name)));
    }
    (path += text.substr(0, open)) += value;
    text.remove_prefix(close + 1);
  }
  path += text;
  return from_variable ? fs::path(path) : folder / path;
}

fs::path read_path(const Document& value, const fs::path& folder) {
  return value.read([&](std::string_view text) { return expand(text, folder); });
}

std::int64_t read_count(const Document& parent, const std::string& key, std::int64_t least, std::int64_t most,
                        std::int64_t if_absent) {
  const std::optional<Document> value = parent.find(key);
  return value ? value->read([&](std::string_view text) { return parse_count(text, least, most); })
               : if_absent;
}

GeneratorOptions read_generator(const Document& entry) {
  entry.allow_keys(entry.find("family")
                       ? std::vector<std::string>{"family", "seed"}
                       : std::vector<std::string>{"jobs", "seed", "max_instances", "family"});
  const GeneratorOptions usual;
  return {read_count(entry, "jobs", 1, kMaxGeneratedJobs, usual.jobs),
          static_cast<std::uint64_t>(
              read_count(entry, "seed", 0, kMaxSeed, static_cast<std::int64_t>(usual.seed))),
          read_count(entry, "max_instances", 1, kMaxInstances, usual.max_instances)};
}

CaseSpec read_case(const Document& entry, const fs::path& folder) {
  std::map<std::string, CaseOption> options;
  for (const auto& group : {selection_options(), cut_options(), knowledge_options()}) {
    for (const CaseOption& option : group) options.emplace(join(split(option.name, "-"), "_"), option);
  }
  std::vector<std::string> keys = {"name", "family", "workload", "generate", "federation"};
  for (const auto& [key, option] : options) keys.push_back(key);
  entry.allow_keys(keys);

  CaseSpec spec;
  spec.name = entry.at("name").text();
  if (const auto family = entry.find("family")) spec.family = family->text();
  if (const auto generate = entry.find("generate")) {
    if (entry.find("workload")) throw entry.error("a case has both `workload` and `generate`; keep one");
    spec.generate = read_generator(*generate);
    if (const auto family = generate->find("family")) spec.generate_family = family->read(parse_family);
  } else {
    spec.workload = read_path(entry.at("workload"), folder);
  }
  if (const auto federation = entry.find("federation")) spec.federation = read_path(*federation, folder);
  for (const auto& option : options) {
    if (const auto value = entry.find(option.first))
      value->read([&](std::string_view text) { option.second.set(spec, text); });
  }
  return spec;
}

}  // namespace

Suite load_suite(const fs::path& path) {
  Suite suite;
  suite.text = read_file(path);
  const Document root = Document::parse(suite.text, path.string());
  root.allow_keys({"name", "policies", "baseline", "seeds", "models", "cases"});
  const std::optional<Document> name = root.find("name");
  suite.name = name ? name->text() : path.stem().string();
  for (const Document& policy : root.at("policies").items()) {
    suite.policies.push_back(policy.read([](const std::string& text) { return parse_policy(text).name; }));
  }
  if (const auto baseline = root.find("baseline")) suite.baseline = baseline->text();
  suite.seeds = read_count(root, "seeds", 1, kMaxSeeds, suite.seeds);
  if (const auto models = root.find("models")) {
    for (const std::string& part : models->keys())
      suite.models[part] = read_path(models->at(part), path.parent_path());
  }
  std::set<std::string> names;
  for (const Document& entry : root.at("cases").items()) {
    const CaseSpec& spec = suite.cases.emplace_back(read_case(entry, path.parent_path()));
    if (!names.insert(spec.name).second)
      throw entry.error(fmt::format("two cases are named {}; rename one", quote(spec.name)));
  }
  return suite;
}

}  // namespace fedsched
