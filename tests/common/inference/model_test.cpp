// These tests cover the forward pass and the model file.
#include "common/inference/model.hpp"

#include "common/base/random.hpp"
#include "common/inference/inference.hpp"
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

TEST(Inference, EveryVectorWidthAndBatchSizeGivesTheSameBitsAsAPlainLoop) {
  const Network network = random_model("m", "n", 5, 11).network("n");
  Random random(1);
  std::vector<float> rows;
  std::vector<float> expected;
  for (int count = 1; count <= 150; ++count) {
    std::vector<float> values(5);
    for (float& value : values) rows.push_back(value = static_cast<float>(random.normal()));
    for (const Layer& layer : network.layers) {
      std::vector<float> sums = layer.biases;
      for (std::size_t at = 0; at < layer.weights.size(); ++at)
        sums[at % layer.outputs] += values[at / layer.outputs] * layer.weights[at];
      for (float& sum : sums) sum = &layer == &network.layers.back() ? sum : std::max(sum, 0.0F);
      values = sums;
    }
    expected.insert(expected.end(), values.begin(), values.end());
    for (const std::size_t width : vector_widths())
      ASSERT_TRUE(std::ranges::equal(Inference(width).run(network, rows), expected)) << width;
  }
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
  EXPECT_THAT(model.network({"actor", "ppo-actor-v1"}, 2, 1).layers[0].weights, ElementsAre(0.1F, -2));
}

TEST(ModelFile, WithoutFeatureSetsHasTheFirstOnesAndIsWrittenBackWithout) {
  const std::string text = encode_model(random_model("rlsk", "q", 5, 3));
  const Model model = decode_model(text, "m");
  EXPECT_EQ(model.feature_set_id("q"), "rlsk-q-v1");
  EXPECT_THAT(text, Not(HasSubstr("feature")));
  EXPECT_THAT(input_error([&] { std::ignore = model.network({"q", "rlsk-q-v2"}, 5, 3); }),
              HasSubstr("m: the network 'q' was trained on the feature set 'rlsk-q-v1'"));
}

TEST(ModelFile, RecordingTheFirstFeatureSetsOnlyAddsAKeyThatOlderReleasesIgnore) {
  Model model = random_model("rlsk", "q", 5, 3);
  const std::string without = encode_model(model);
  model.feature_sets["q"] = "rlsk-q-v1";
  std::string with = encode_model(model);
  const std::string key = R"("feature_sets":{"q":"rlsk-q-v1"},)";
  ASSERT_THAT(with, HasSubstr(key));
  EXPECT_EQ(with.erase(with.find(key), key.size()), without);
}

TEST(ModelFile, TheChecksumCoversTheFeatureSets) {
  const auto edited = [](const char* id, const std::string& from, const std::string& to) {
    std::string text =
        encode_model(make_model("rlsk", {"q", id}, random_model("rlsk", "q", 5, 3).network("q")));
    EXPECT_EQ(decode_model(text, "m").feature_set_id("q"), id);
    return text.replace(text.find(from), from.size(), to);
  };
  for (const std::string& text :
       {edited("rlsk-q-v1", "-v1", "-v2"), edited("rlsk-q-v2", "-v2", "-v1"),
        edited("rlsk-q-v2", "-v2", "-v3"), edited("rlsk-q-v2", "feature_sets", "ignored")})
    EXPECT_THAT(input_error([&] { decode_model(text, "m"); }), HasSubstr("wrong checksum"));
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
