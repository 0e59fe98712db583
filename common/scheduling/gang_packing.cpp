#include "common/scheduling/gang_packing.hpp"

#include <map>
#include <numeric>
#include <set>

namespace fedsched {
namespace {

/// One node during the search.
struct Bin {  // NOLINT(bugprone-exception-escape): moving the devices never allocates
  Resources room;
  NodeRoom::Devices devices;
  std::int32_t slots = 0;
  /// By part.
  const std::vector<bool>* allowed = nullptr;
  /// Its position in the caller's rooms.
  std::size_t origin = 0;

  [[nodiscard]] std::int32_t count(const Resources& demand, std::int32_t most) const {
    std::int64_t shares = 0;
    for (const std::int16_t idle : devices)
      shares += demand.gpu < kDevice ? idle / std::max<std::int64_t>(demand.gpu, 1) : idle / kDevice;
    Resources usable = room;
    usable.gpu = shares * std::min(demand.gpu, kDevice);
    return static_cast<std::int32_t>(times_within(demand, usable, std::min(most, slots)));
  }

  /// Takes one instance's GPUs, from the fullest devices that have enough.
  DeviceSet take_devices(std::int64_t gpu) {
    const auto each = static_cast<std::int16_t>(std::min(gpu, kDevice));
    DeviceSet taken = 0;
    for (; gpu > 0; gpu -= each) {
      const auto tightest = std::ranges::min_element(
          devices, {}, [&](std::int16_t idle) { return idle >= each ? idle : kDevice + 1; });
      *tightest = static_cast<std::int16_t>(*tightest - each);
      taken |= DeviceSet{1} << ((tightest - devices.begin()) % kMaxDevices);
    }
    return taken;
  }

  [[nodiscard]] std::int64_t idle_gpu() const {
    return std::reduce(devices.begin(), devices.end(), std::int64_t{0});
  }
  [[nodiscard]] std::tuple<std::int64_t, const Resources&, std::int32_t, const std::vector<bool>&> key()
      const {
    return {idle_gpu(), room, slots, *allowed};
  }
};

Bin bin_of(const NodeRoom& node, Time length) {
  Bin bin{node.room, node.devices, node.slots};
  if (length > node.window) {
    bin.room = least_of(bin.room, node.spare);
    std::int64_t spare = node.spare.gpu;
    for (std::int16_t& idle : bin.devices) idle = idle == kDevice && (spare -= kDevice) >= 0 ? idle : 0;
  }
  bin.room.gpu = 0;
  return bin;
}

/// A depth-first search that fills bin after bin, with as many instances of the scarcest part as fit first.
class PackingSearch {
 public:
  PackingSearch(const Unit& unit, std::span<const NodeRoom> rooms, Time length) : unit_(unit) {
    for (const Unit::Part& part : unit.parts) left_.push_back(part.count);
    make_bins(rooms, length);
    order_parts();
  }

  std::optional<std::vector<PackedSlot>> run() {
    constexpr int kMostBacktracks = 2000;
    while (std::ranges::any_of(left_, [](std::int32_t count) { return count > 0; })) {
      if (step_ > 0 || is_promising()) {
        place(kAnyNumber);
      } else if (++backtracks_ > kMostBacktracks || !backtrack()) {
        return std::nullopt;
      }
    }
    return std::move(slots_);
  }

 private:
  struct Choice {  // NOLINT(bugprone-exception-escape): moving the devices never allocates
    std::size_t bin;
    std::size_t step;
    std::int32_t count;
    Bin before;
    std::size_t slots_before;
  };

  [[nodiscard]] std::int32_t count(const Bin& bin, std::size_t part, std::int32_t most) const {
    return (*bin.allowed)[part] ? bin.count(unit_.parts[part].task->demand, most) : 0;
  }

  void make_bins(std::span<const NodeRoom> rooms, Time length) {
    for (std::size_t origin = 0; origin < rooms.size(); ++origin) {
      const auto [allowed, is_new] = allowed_.try_emplace(rooms[origin].labels);
      for (std::size_t part = 0; is_new && part < left_.size(); ++part)
        allowed->second.push_back(matches(unit_.parts[part].task->selector, *rooms[origin].labels));
      Bin bin = bin_of(rooms[origin], length);
      bin.allowed = &allowed->second;
      bin.origin = origin;
      bool is_useful = false;
      for (std::size_t part = 0; !is_useful && part < left_.size(); ++part)
        is_useful = count(bin, part, 1) > 0;
      if (is_useful) bins_.insert(bins_.end(), static_cast<std::size_t>(rooms[origin].nodes), bin);
    }
    std::ranges::stable_sort(bins_, [](const Bin& a, const Bin& b) { return a.key() < b.key(); });
  }

  /// Sums up what the bins could hold, and puts the parts that have the least to spare first.
  void order_parts() {
    alone_.assign(bins_.size() + 1, std::vector<std::int64_t>(left_.size()));
    room_.resize(bins_.size() + 1);
    for (std::size_t bin = bins_.size(); bin-- > 0;) {
      room_[bin] = room_[bin + 1] + bins_[bin].room;
      room_[bin].gpu += bins_[bin].idle_gpu();
      for (std::size_t part = 0; part < left_.size(); ++part)
        alone_[bin][part] = alone_[bin + 1][part] + count(bins_[bin], part, kMaxInstances);
    }
    order_.resize(left_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(
        order_, {}, [&](std::size_t part) { return static_cast<double>(alone_[0][part]) / left_[part]; });
  }

  /// Whether the bins from the present one on may hold what is left.
  bool is_promising() {
    Resources wanted;
    for (std::size_t part = 0; part < left_.size(); ++part) {
      if (left_[part] > alone_[bin_][part]) return false;
      wanted += unit_.parts[part].task->demand * left_[part];
    }
    return wanted.fits_in(room_[bin_]) && (backtracks_ == 0 || seen_.emplace(bin_, left_).second);
  }

  /// Puts up to `most` instances of the present part in the present bin, and moves on.
  void place(std::int32_t most) {
    const std::size_t part = order_[step_];
    Bin& bin = bins_[bin_];
    if (const std::int32_t fitting = count(bin, part, std::min(most, left_[part])); fitting > 0) {
      const Resources& demand = unit_.parts[part].task->demand;
      choices_.push_back({bin_, step_, fitting, bin, slots_.size()});
      left_[part] -= fitting;
      bin.room -= demand * fitting;
      bin.room.gpu = 0;
      bin.slots -= fitting;
      if (demand.gpu == 0) slots_.push_back({bin.origin, part, fitting, 0});
      for (std::int32_t i = 0; demand.gpu > 0 && i < fitting; ++i)
        slots_.push_back({bin.origin, part, 1, bin.take_devices(demand.gpu)});
    }
    step_ = (step_ + 1) % order_.size();
    if (step_ == 0) ++bin_;
  }

  /// Makes the last choice again with one instance less. That cannot help for the last part of a bin.
  bool backtrack() {
    while (!choices_.empty()) {
      Choice last = std::move(choices_.back());
      choices_.pop_back();
      bin_ = last.bin;
      step_ = last.step;
      bins_[bin_] = std::move(last.before);
      left_[order_[step_]] += last.count;
      slots_.resize(last.slots_before);
      if (step_ + 1 == order_.size()) continue;
      place(last.count - 1);
      return true;
    }
    return false;
  }

  const Unit& unit_;
  std::map<const Labels*, std::vector<bool>> allowed_;
  std::vector<Bin> bins_;
  /// For the bins from each one on: their room, and how many instances of each part they hold on its own.
  std::vector<Resources> room_;
  std::vector<std::vector<std::int64_t>> alone_;
  std::vector<std::size_t> order_;

  /// The search is at this bin, and at this position in `order_`.
  std::size_t bin_ = 0;
  std::size_t step_ = 0;
  /// By part.
  std::vector<std::int32_t> left_;
  std::vector<Choice> choices_;
  std::vector<PackedSlot> slots_;
  /// A bin with what was left on reaching it. Coming there again cannot succeed.
  std::set<std::pair<std::size_t, std::vector<std::int32_t>>> seen_;
  int backtracks_ = 0;
};

}  // namespace

NodeRoom::Devices NodeRoom::devices_for(std::int64_t gpu) {
  Devices devices;
  for (; gpu > 0 && devices.size() < kMaxDevices; gpu -= kDevice)
    devices.push_back(static_cast<std::int16_t>(std::min(gpu, kDevice)));
  return devices;
}

std::optional<std::vector<PackedSlot>> pack_unit(const Unit& unit, std::span<const NodeRoom> rooms,
                                                 Time length) {
  return PackingSearch(unit, rooms, length).run();
}

Time packing_window(const Unit& unit, std::span<const NodeRoom> rooms) {
  std::set<Time, std::greater<>> lengths = {kNever};
  for (const NodeRoom& room : rooms) lengths.insert(room.window);
  lengths.erase(kNoRoom);
  const auto longest =
      std::ranges::find_if(lengths, [&](Time length) { return pack_unit(unit, rooms, length).has_value(); });
  return longest != lengths.end() ? *longest : kNoRoom;
}

}  // namespace fedsched
