#include "policy/shipped_models.hpp"

namespace fedsched {

std::string_view balanced_model_text();
std::string_view makespan_model_text();
std::string_view jct_model_text();
std::string_view hierrl_model_text();

const std::vector<std::string>& shipped_model_names() {
  static const std::vector<std::string> names = {"learned", "learned-makespan", "learned-jct", "hierrl"};
  return names;
}

std::shared_ptr<const Model> shipped_model(const std::string& preset) {
  const auto texts = {balanced_model_text, makespan_model_text, jct_model_text, hierrl_model_text};
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (preset != shipped_model_names()[i]) continue;
    return std::make_shared<const Model>(
        decode_model(std::data(texts)[i](), "the shipped model of " + preset));
  }
  return nullptr;
}

}  // namespace fedsched
