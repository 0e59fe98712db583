#include "common/model.hpp"

#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

TEST(Inference, AppliesEachLayerWithAReluBetween) {
  // Hidden: (x + y, 1 - y). Output: 2 h0 - 3 h1 - 1.
  const Network network{{{2, 2, {1, 0, 1, -1}, {0, 1}}, {2, 1, {2, -3}, {-1}}}};
  Inference inference;
  const std::vector<float> rows = {1, 2, -4, 0};
  const std::span<const float> outputs = inference.run(network, rows);
  EXPECT_THAT(std::vector(outputs.begin(), outputs.end()), ElementsAre((2 * 3) - 0 - 1, 0 - (3 * 1) - 1));
}

TEST(ModelFile, KeepsEveryWeightExactly) {
  const Model model = random_model("rlsk", "q", 5, 3);
  const Model read = decode_model(encode_model(model), "m");
  EXPECT_EQ(read.method, "rlsk");
  EXPECT_EQ(read.about, model.about);
  EXPECT_TRUE(read.networks == model.networks);
}

TEST(ModelFile, VersionOneAsReleasedStillOpens) {
  const Model model = decode_model(
      R"({"format": "fedsched-model", "version": 1, "method": "ppo", "about": {}, "checksum": "f66e0d4f21a96c95",
          "networks": {"actor": {"layers": [{"inputs": 2, "outputs": 1, "weights": [0.1, -2], "biases": [3]}]}}})",
      "m");
  EXPECT_THAT(model.network("actor", 2, 1).layers[0].weights, ElementsAre(0.1F, -2));
}

TEST(ModelFile, EachKindOfDamageIsRefusedByName) {
  const std::string good = encode_model(random_model("rlsk", "q", 5, 3));
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  Model lopsided = random_model("rlsk", "q", 5, 3);
  lopsided.networks["q"].layers[0].weights.pop_back();
  for (const std::string& text :
       {std::string(), good.substr(0, good.size() / 2), std::string("[1, 2]"),
        with("\"weights\":[", "\"weights\":[1,"), with("\"biases\":[", "\"biases\":[null,"),
        with("\"method\"", "\"other\""), with("rlsk", "ppo"), encode_model(lopsided)}) {
    EXPECT_THAT(input_error([&] { decode_model(text, "my.model"); }),
                AllOf(HasSubstr("my.model: "), HasSubstr("damaged")));
  }
  EXPECT_THAT(input_error([&] { decode_model(with("\"version\":1", "\"version\":2"), "my.model"); }),
              HasSubstr("format version 2"));
}

}  // namespace
}  // namespace fedsched
