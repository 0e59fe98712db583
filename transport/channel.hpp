// Reliable delivery over a transport that may lose, repeat, delay and reorder.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "common/base/time.hpp"

namespace fedsched {

/// No frame of a live federation may be larger, and no message in one more than half of it.
inline constexpr std::size_t kMaxFrameBytes = std::size_t{32} << 20;

/// What crosses the network.
struct Frame {
  /// The local agent's store, and its count of sessions.
  std::string origin;
  std::uint64_t session = 0;
  /// The number of the first message, from 1.
  std::uint64_t first = 0;
  std::vector<std::string> messages;
  /// How many of the peer's messages have arrived.
  std::uint64_t acknowledged = 0;
  /// The sender's clock, and the latest reading that it has of the peer's.
  Time stamp = 0;
  Time echo = 0;
  /// From the global agent: that session is over, or was refused for this reason. `first` is then the last
  /// session that it knows.
  std::optional<std::string> reset;
};

std::string encode_frame(const Frame& frame);
/// Throws ProtocolError.
Frame decode_frame(std::string_view bytes);

struct DeliveryOptions {
  /// How often a frame is sent at least, and how long a message goes unacknowledged before it is sent again.
  Time heartbeat = kSecond / 4;
  /// Only the fault simulation turns it off, to show that it would notice.
  bool deduplicates = true;
};

/// One end of one session: each message arrives once and in order, or the session ends. It has no I/O.
class Channel {
 public:
  Channel(std::string origin, std::uint64_t session, const DeliveryOptions& options)
      : origin_(std::move(origin)), session_(session), options_(options) {}

  [[nodiscard]] bool carries(const Frame& frame) const {
    return frame.session == session_ && frame.origin == origin_;
  }

  /// Throws std::length_error for a message over the limit.
  void send(std::string message);
  /// Returns the messages that are new, of a frame that it `carries`.
  std::vector<std::string> receive(Time now, Frame frame);
  /// The next frame to send, if any is due.
  std::optional<Frame> poll(Time now);
  [[nodiscard]] Time wake_time() const;

  [[nodiscard]] std::size_t unacknowledged() const { return outbox_.size(); }
  /// A moment, by this end's clock, after which the peer has heard from it; 0 if there is none.
  [[nodiscard]] Time heard_by_peer() const { return echo_; }

 private:
  std::string origin_;
  std::uint64_t session_;
  DeliveryOptions options_;

  /// From number `acknowledged_ + 1` on. The first `sent_` of them are on their way.
  std::deque<std::string> outbox_;
  std::size_t sent_ = 0;
  std::size_t bytes_in_flight_ = 0;
  std::uint64_t acknowledged_ = 0;
  Time resend_at_ = kNever;
  /// How many resends in a row have brought nothing.
  int fruitless_ = 0;

  std::uint64_t received_ = 0;
  Time frame_due_ = 0;
  Time peer_stamp_ = 0;
  Time echo_ = 0;
};

}  // namespace fedsched
