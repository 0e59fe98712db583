#include "learning/training/checkpoint.hpp"

#include <fmt/format.h>

#include <tuple>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "transport/codec/wire.hpp"

namespace fedsched {

/// The file: a packed Checkpoint with its version and checksum.
struct CheckpointFile {
  std::int64_t version = 0;
  std::uint64_t checksum = 0;
  std::string content;
};
template <>
inline constexpr auto kWireFields<CheckpointFile> = std::tuple{
    WireField{"fedsched_checkpoint", &CheckpointFile::version},
    WireField{"checksum", &CheckpointFile::checksum}, WireField{"content", &CheckpointFile::content}};
template <>
inline constexpr auto kWireFields<CurvePoint> = std::tuple{
    WireField{"episode", &CurvePoint::episode}, WireField{"reward", &CurvePoint::validation_reward},
    WireField{"makespan", &CurvePoint::validation_makespan},
    WireField{"mean_jct", &CurvePoint::validation_mean_jct}, WireField{"training", &CurvePoint::training}};
template <>
inline constexpr auto kWireFields<Checkpoint> =
    std::tuple{WireField{"setup", &Checkpoint::setup}, WireField{"planned", &Checkpoint::planned},
               WireField{"curve", &Checkpoint::curve}, WireField{"best_model", &Checkpoint::best_model},
               WireField{"best", &Checkpoint::best},   WireField{"learner", &Checkpoint::learner}};

constexpr std::int64_t kCheckpointVersion = 1;

void save_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& path) {
  const std::string content = pack(checkpoint);
  write_file(path, pack(CheckpointFile{kCheckpointVersion, stable_hash(content), content}));
}

Checkpoint load_checkpoint(const std::filesystem::path& path) {
  try {
    const auto file = unpack<CheckpointFile>(read_file(path));
    if (file.version != kCheckpointVersion) {
      throw InputError(fmt::format(
          "{}: the checkpoint has format version {}, and this fedsched reads {}; upgrade fedsched",
          path.string(), file.version, kCheckpointVersion));
    }
    if (file.checksum != stable_hash(file.content)) throw ProtocolError("wrong checksum");
    return unpack<Checkpoint>(file.content);
  } catch (const ProtocolError& problem) {
    throw InputError(fmt::format("{}: the checkpoint is damaged ({}); delete it to start over", path.string(),
                                 problem.what()));
  }
}

void check_same_features(const Model& saved, const Model& current) {
  for (const auto& [name, id] : current.feature_sets)
    std::ignore = saved.network(FeatureSet{name.c_str(), id.c_str()});
}

}  // namespace fedsched
