// A Channel gives two agents reliable, ordered delivery over a transport that may lose, repeat, delay and
// reorder frames. It numbers messages, and resends them until they are acknowledged.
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

/// A Frame is what crosses the network: any number of messages, an acknowledgement and a heartbeat.
struct Frame {
  /// These two identify the session: the id of the local agent's store, and the session's number in that
  /// store.
  std::string origin;
  std::uint64_t session = 0;
  /// The sequence number of the first of `messages`. Numbers start at 1.
  std::uint64_t first = 0;
  std::vector<std::string> messages;
  /// How many of the peer's messages have arrived.
  std::uint64_t acknowledged = 0;
  /// `stamp` is the sender's clock, and `echo` the latest stamp that the sender has received.
  Time stamp = 0;
  Time echo = 0;
  /// The global agent sets this to say that the session is over, or why it was refused. `first` is then the
  /// number of the last session that the global agent knows.
  std::optional<std::string> reset;
};

std::string encode_frame(const Frame& frame);
/// Throws ProtocolError.
Frame decode_frame(std::string_view bytes);

struct DeliveryOptions {
  /// How often a frame is sent at least, and how long a message goes unacknowledged before it is sent again.
  Time heartbeat = kSecond / 4;
  /// Only the fault simulation turns this off, to show that its checks would notice a repeated message.
  bool deduplicates = true;
};

/// A Channel is one end of one session: each message arrives once and in order, or the session ends. It does
/// no I/O; its owner moves the frames.
class Channel {
 public:
  Channel(std::string origin, std::uint64_t session, const DeliveryOptions& options)
      : origin_(std::move(origin)), session_(session), options_(options) {}

  [[nodiscard]] bool carries(const Frame& frame) const {
    return frame.session == session_ && frame.origin == origin_;
  }

  /// Throws std::length_error for a message over the limit.
  void send(std::string message);
  /// Takes a frame for which `carries` is true, and returns those of its messages that are new.
  std::vector<std::string> receive(Time now, Frame frame);
  /// The next frame to send, if any is due.
  std::optional<Frame> poll(Time now);
  /// When `poll` next has a heartbeat or a resend to give.
  [[nodiscard]] Time wake_time() const;

  [[nodiscard]] std::size_t unacknowledged() const { return outbox_.size(); }
  /// The latest time, by this end's clock, at which it sent a frame that the peer is known to have received;
  /// 0 if none.
  [[nodiscard]] Time heard_by_peer() const { return echo_; }

 private:
  std::string origin_;
  std::uint64_t session_;
  DeliveryOptions options_;

  /// The unacknowledged messages, from number `acknowledged_ + 1` on. The first `sent_` of them are in
  /// flight.
  std::deque<std::string> outbox_;
  std::size_t sent_ = 0;
  std::size_t bytes_in_flight_ = 0;
  std::uint64_t acknowledged_ = 0;
  Time resend_at_ = kNever;
  /// How many resends in a row have brought no acknowledgement. The first few each double the time to the
  /// next.
  int unanswered_resends_ = 0;

  std::uint64_t received_ = 0;
  Time frame_due_ = 0;
  Time peer_stamp_ = 0;
  Time echo_ = 0;
};

}  // namespace fedsched
