// YAML files as people write and paste them.
#include "common/parse/document.hpp"

#include "common/parse/federation_file.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

TEST(Yaml, AnErrorNamesTabsAndNonBreakingSpaces) {
  const auto error_of = [](const std::string& text) {
    return input_error([&] { parse_federation(text, "f.yaml"); });
  };
  EXPECT_THAT(error_of("clusters:\n\t- name: a\n\t  nodes: [{cpu: 1}]\n"),
              HasSubstr("Line 2 is indented with tabs"));
  EXPECT_THAT(error_of("clusters:\n  - name: a\n\tnodes:\n\t\t- cpu: 1\n"),
              HasSubstr("Line 3 is indented with tabs"));
  EXPECT_THAT(error_of("clusters:\n\u00a0\u00a0- name: a\n\u00a0\u00a0\u00a0\u00a0nodes: [{cpu: 1}]\n"),
              HasSubstr("Line 2 has non-breaking spaces"));
  EXPECT_THAT(error_of("clusters:\n  - name: a\n    nodes:\u00a0[{cpu: 1}]\n"),
              HasSubstr("Line 3 has non-breaking spaces"));
  EXPECT_THAT(error_of("{\n\t\"clusters\": 1\n}"), Not(HasSubstr("tabs")));
}

TEST(Yaml, BracketsAndTabsInAScriptAreOnlyText) {
  const std::string script = std::string(5000, '[') + "\n\tall: x\n";
  EXPECT_EQ(
      Document::parse("run: |\n  " + std::string(5000, '[') + "\n  \tall: x\n", "j.yaml").at("run").text(),
      script);
  EXPECT_THAT(input_error([] { Document::parse(std::string(5000, '['), "j.yaml"); }), HasSubstr("j.yaml:1"));
}

TEST(Yaml, AliasesCannotMakeAFederationLargerThanItsLimit) {
  std::string text =
      "clusters:\n  - {name: first, nodes: &all [{name: a, cpu: 1, count: 9000}, {name: b, cpu: 2}]}\n";
  const auto add_clusters = [&](int from, int to) {
    for (int i = from; i < to; ++i) text += "  - {name: c" + std::to_string(i) + ", nodes: *all}\n";
  };
  add_clusters(0, 2);
  EXPECT_EQ(parse_federation(text, "f.yaml").capacity().cpu, kCore * 3 * 9002);
  add_clusters(2, 200);
  EXPECT_THAT(input_error([&] { parse_federation(text, "f.yaml"); }), HasSubstr("too large"));
}

TEST(Document, TooManyValuesFromAClientAreRefused) {
  EXPECT_EQ(Document::parse_json("[1, {}, []]", "it", 4).items().size(), 3);
  EXPECT_THROW(Document::parse_json("[1, {}, [2]]", "it", 4), InputError);
}

}  // namespace
}  // namespace fedsched
