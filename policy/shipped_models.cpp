#include "policy/shipped_models.hpp"

namespace fedsched {

std::string_view balanced_model_text();
std::string_view makespan_model_text();
std::string_view jct_model_text();
std::string_view hierrl_model_text();
std::string_view rlsk_model_text();
std::string_view ppo_model_text();

namespace {

constexpr std::string_view kShippedSource = "the shipped model of ";

std::shared_ptr<const Model> decode_shipped(std::string_view text, const std::string& preset) {
  return std::make_shared<const Model>(decode_model(text, std::string(kShippedSource) + preset));
}

}  // namespace

const std::vector<std::string>& shipped_model_names() {
  static const std::vector<std::string> names = {"learned", "learned-makespan", "learned-jct", "hierrl"};
  return names;
}

std::shared_ptr<const Model> shipped_model(const std::string& preset) {
  const auto texts = {balanced_model_text, makespan_model_text, jct_model_text, hierrl_model_text};
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (preset == shipped_model_names()[i]) return decode_shipped(std::data(texts)[i](), preset);
  }
  return nullptr;
}

std::shared_ptr<const Model> shipped_model(const std::string& preset, const std::string& method) {
  if (preset != "rlsk-ppo" || (method != "rlsk" && method != "ppo")) return nullptr;
  return decode_shipped(method == "rlsk" ? rlsk_model_text() : ppo_model_text(), preset);
}

bool is_shipped(const Model& model) { return model.source.starts_with(kShippedSource); }

}  // namespace fedsched
