#include "experiments/compare/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/base/files.hpp"
#include "common/base/process.hpp"
#include "common/base/random.hpp"
#include "common/parse/document.hpp"
#include "common/parse/federation_file.hpp"
#include "common/parse/quantity.hpp"
#include "experiments/metrics/figures.hpp"
#include "experiments/replay/packing.hpp"
#include "policy/policy.hpp"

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
    const std::string value = environment_variable(name);
    if (value.empty()) {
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
  for (const auto& group : {selection_options(), cut_options(), knowledge_options(), condition_options()}) {
    for (const CaseOption& option : group) options.emplace(join(split(option.name, "-"), "_"), option);
  }
  std::vector<std::string> keys = {"name",       "family", "workload", "generate",
                                   "federation", "x",      "outages",  "pack"};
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
  if (const auto outages = entry.find("outages")) spec.outages = read_path(*outages, folder);
  if (const auto pack = entry.find("pack")) spec.pack = pack->read(parse_pack);
  if (const auto x = entry.find("x")) spec.x = x->read(parse_number);
  if (const auto federation = entry.find("federation"); federation && federation->is_single()) {
    spec.federation = read_path(*federation, folder);
  } else if (federation) {
    spec.own_federation = read_federation(*federation);
  }
  for (const auto& option : options) {
    if (const auto value = entry.find(option.first))
      value->read([&](std::string_view text) { option.second.set(spec, text); });
  }
  if (const auto times = entry.find("run_times")) spec.selection.run_times = read_path(*times, folder);
  return spec;
}

std::vector<Document> items_of(const Document& parent, const std::string& key) {
  const std::optional<Document> value = parent.find(key);
  if (!value) return {};
  return value->is_single() ? std::vector{*value} : value->items();
}

std::string one_of(const Document& value, std::string_view kind, const std::vector<std::string>& known) {
  if (std::ranges::count(known, value.text()) == 0)
    throw value.error(unknown_word(kind, value.text(), known));
  return value.text();
}

std::vector<std::string> read_case_names(const Document& parent, const std::string& key, const Suite& suite) {
  std::set<std::string> known;
  for (const CaseSpec& spec : suite.cases) known.insert({spec.name, spec.family});
  known.erase("");
  std::vector<std::string> names;
  for (const Document& name : items_of(parent, key))
    names.push_back(one_of(name, "family or case", {known.begin(), known.end()}));
  return names;
}

std::string read_figure(const Document& value) { return value.read(find_figure).name; }

Claim read_claim(const Document& entry, const Suite& suite) {
  entry.allow_keys({"figure", "policy", "against", "in", "against_in", "published", "at_most", "at_least"});
  Claim claim;
  claim.figure = read_figure(entry.at("figure"));
  claim.policy = one_of(entry.at("policy"), "policy", suite.policies);
  if (const auto other = entry.find("against")) claim.against = one_of(*other, "policy", suite.policies);
  claim.in = read_case_names(entry, "in", suite);
  claim.against_in = read_case_names(entry, "against_in", suite);
  if (!claim.against_in.empty() && claim.against.empty()) claim.against = claim.policy;
  if (const auto text = entry.find("published")) claim.published = text->text();
  if (const auto limit = entry.find("at_most")) claim.at_most = limit->read(parse_number);
  if (const auto limit = entry.find("at_least")) claim.at_least = limit->read(parse_number);
  return claim;
}

TrainingSpec read_training(const Document& entry, const Suite& suite, const fs::path& folder) {
  entry.allow_keys(
      {"policy", "for", "on", "episodes", "episode_jobs", "online", "objective", "from_scratch", "settings"});
  TrainingSpec spec;
  spec.policy = one_of(entry.at("policy"), "policy", suite.policies);
  spec.serves = read_case_names(entry, "for", suite);
  if (const Document on = entry.at("on"); !on.is_single()) {
    for (const Document& item : on.items()) spec.on.push_back(read_case(item, folder));
  } else if (on.text() != "itself") {
    throw on.error("`on` is a list of cases, or the word itself");
  }
  if (const auto objective = entry.find("objective")) spec.objective = objective->text();
  if (const auto settings = entry.find("settings")) spec.settings = settings->read(parse_settings);
  const auto is_on = [&](const char* key) {
    const std::optional<Document> value = entry.find(key);
    return value && one_of(*value, "switch", {"true", "false"}) == "true";
  };
  spec.online = is_on("online");
  spec.from_scratch = is_on("from_scratch");
  spec.episodes = read_count(entry, "episodes", spec.online ? 0 : 1, 1'000'000, spec.episodes);
  spec.episode_jobs = read_count(entry, "episode_jobs", 1, 1'000'000, spec.episode_jobs);
  return spec;
}

Study read_study(const Document& root, const Suite& suite, const fs::path& folder) {
  Study study;
  for (const Document& figure : items_of(root, "figures")) study.figures.push_back(read_figure(figure));
  if (const auto axis = root.find("axis")) study.axis = axis->text();
  for (const Document& entry : items_of(root, "claims")) study.claims.push_back(read_claim(entry, suite));
  for (const Document& entry : items_of(root, "train"))
    study.trainings.push_back(read_training(entry, suite, folder));
  return study;
}

}  // namespace

Suite load_suite(const fs::path& path) {
  Suite suite;
  suite.text = read_file(path);
  const Document root = Document::parse(suite.text, path.string());
  root.allow_keys(
      {"name", "policies", "baseline", "seeds", "models", "cases", "figures", "axis", "claims", "train"});
  const std::optional<Document> name = root.find("name");
  suite.name = name ? name->text() : path.stem().string();
  for (const Document& policy : root.at("policies").items()) {
    suite.policies.push_back(
        policy.read([](const std::string& text) { return parse_compared_policy(text).name; }));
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
  suite.study = read_study(root, suite, path.parent_path());
  return suite;
}

}  // namespace fedsched
