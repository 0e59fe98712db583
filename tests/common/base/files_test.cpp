// These tests cover replacing a file whole, and reading and writing federation files.
#include "common/base/files.hpp"

#include "common/parse/federation_file.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

TEST(PendingFile, LeavesTheOldFileAndNothingElseUntilItIsCommitted) {
  Scratch scratch;
  const std::string path = scratch.write("result", "old");
  PendingFile(path).write("abandoned");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_THAT(scratch.list(), ElementsAre("result"));
  write_file(path, "new");
  EXPECT_EQ(read_file(path), "new");
}

TEST(PendingFile, RefusesAFolderAndAPathThroughAFile) {
  Scratch scratch;
  scratch.write("folder/file", "x");
  for (const char* name : {"folder", "folder/file/below"}) {
    EXPECT_THAT(input_error([&] { write_file(scratch.path(name), "y"); }), HasSubstr("cannot write"));
  }
}

TEST(FederationFile, ReadsYamlAndJsonAlikeAndNamesNodesByGroup) {
  const Federation yaml = parse_federation(
      "clusters:\n  - name: east\n    nodes:\n      - {name: big, count: 2, cpu: 64, memory: 256Gi, gpu: "
      "8}\n",
      "f");
  EXPECT_TRUE(yaml == parse_federation(R"({"clusters": [{"name": "east", "nodes": [
      {"name": "big", "count": 2, "cpu": "64000m", "memory": "262144Mi", "gpu": 8}]}]})",
                                       "f"));
  EXPECT_THAT(yaml.clusters[0].node_names(), ElementsAre("big-0", "big-1"));
  EXPECT_EQ(yaml.capacity(), amount(128, 512, 16));
}

TEST(FederationFile, WhatIsWrittenReadsBackWhateverTheNames) {
  Federation federation{{cluster("null", {amount(0.5, 1.5)}), cluster("a: b # c", {amount(8, 0, 2)})}};
  federation.clusters[0].groups[0].name = "x, {y}";
  EXPECT_TRUE(parse_federation(format_federation(federation), "f") == federation);
}

TEST(FederationFile, EachFaultNamesItsLine) {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"{cpu: 4, memroy: 1Gi}", "f:4: unknown key 'memroy'; did you mean 'memory'?"},
      {"{cpu: -4}", "f:4: cpu: '-4' is negative"},
      {"{cpu: 0}", "f:4: cpu: '0' leaves the node without CPU"},
      {"{cpu: 4, memory: 256}", "f:4: memory: '256' means 256 bytes"},
      {"{cpu: 4, gpu: 0.5}", "f:4: gpu: '0.5' is not allowed"},
      {"{cpu: 4, cpu: 8}", "f:4: the key 'cpu' stands twice"},
      {"{memory: 1Gi}", "f:4: 'cpu' is missing"},
      {"{cpu: 1}\n      - {cpu: 2}", "f:5: two node groups"},
      {"{cpu: 1}\n  - {name: a, nodes: [{cpu: 1}]}", "f:5: two clusters are named 'a'"},
      {"{cpu: 1, count: 1000000, memory: 1Pi}", "f:4: the federation is too large"},
      {"{cpu: 1}\n---\nclusters: []", "f:6: a second YAML document"},
      {"{cpu: [", "not valid YAML or JSON"}};
  for (const auto& row : rows) {
    EXPECT_THAT(input_error([&] {
                  parse_federation("clusters:\n  - name: a\n    nodes:\n      - " + row.first, "f");
                }),
                HasSubstr(row.second));
  }
}

}  // namespace
}  // namespace fedsched
