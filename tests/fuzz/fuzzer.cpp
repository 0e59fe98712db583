// libFuzzer's entry points. The last argument is the corpus folder, whose name is the target's.
#include <cstdint>

#include "common/base/files.hpp"
#include "tests/fuzz/targets.hpp"

namespace {

const fedsched::FuzzTarget* chosen = nullptr;

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming, readability-non-const-parameter): libFuzzer's
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::filesystem::path corpus = (*arguments)[*count - 1];
  for (const fedsched::FuzzTarget& target : fedsched::fuzz_targets()) {
    if (corpus.filename() == target.name) chosen = &target;
  }
  if (chosen == nullptr) throw std::invalid_argument("the corpus folder must be named after a target");
  std::size_t number = 0;
  for (const std::string& seed : chosen->seeds())
    fedsched::write_file(corpus / ("seed-" + std::to_string(++number)), seed);
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
