#include "transport/channel.hpp"

#include <algorithm>
#include <stdexcept>

#include "transport/codec/wire.hpp"

namespace fedsched {

template <>
inline constexpr std::string_view kWireName<Frame> = "frame";
template <>
inline constexpr auto kWireFields<Frame> = std::tuple{WireField{"origin", &Frame::origin},
                                                      WireField{"session", &Frame::session},
                                                      WireField{"first", &Frame::first},
                                                      WireField{"messages", &Frame::messages},
                                                      WireField{"acknowledged", &Frame::acknowledged},
                                                      WireField{"stamp", &Frame::stamp},
                                                      WireField{"echo", &Frame::echo},
                                                      WireField{"reset", &Frame::reset}};

std::string encode_frame(const Frame& frame) { return encode(frame); }
Frame decode_frame(std::string_view bytes) { return decode<Frame>(bytes); }

void Channel::send(std::string message) {
  if (message.size() > kMaxFrameBytes / 2) throw std::length_error("a message exceeds the limit of 16 MiB");
  outbox_.push_back(std::move(message));
}

std::vector<std::string> Channel::receive(Time now, Frame frame) {
  peer_stamp_ = std::max(peer_stamp_, frame.stamp);
  if (frame.echo <= now) echo_ = std::max(echo_, frame.echo);
  for (; acknowledged_ < frame.acknowledged && !outbox_.empty(); ++acknowledged_) {
    if (sent_ > 0) {
      --sent_;
      bytes_in_flight_ -= outbox_.front().size();
    }
    outbox_.pop_front();
    unanswered_resends_ = 0;
    resend_at_ = sent_ > 0 ? now + options_.heartbeat : kNever;
  }
  if (frame.messages.empty()) return {};
  // A message of ours will soon carry the acknowledgement, as a rule.
  frame_due_ = std::min(frame_due_, now + (options_.heartbeat / 16));
  if (frame.first == 0 || frame.first > received_ + 1)
    return {};  // an earlier frame was lost, so the peer will resend these too
  const std::size_t known = std::min<std::size_t>(received_ + 1 - frame.first, frame.messages.size());
  received_ += frame.messages.size() - known;
  if (options_.deduplicates)
    frame.messages.erase(frame.messages.begin(), frame.messages.begin() + static_cast<std::ptrdiff_t>(known));
  return std::move(frame.messages);
}

std::optional<Frame> Channel::poll(Time now) {
  constexpr std::size_t kWindowBytes = std::size_t{4} << 20;
  constexpr int kMostDoublings = 2;
  if (now >= resend_at_) {
    sent_ = bytes_in_flight_ = 0;
    resend_at_ = kNever;
    unanswered_resends_ = std::min(unanswered_resends_ + 1, kMostDoublings);
  }
  const auto may_send = [&] { return sent_ < outbox_.size() && bytes_in_flight_ < kWindowBytes; };
  if (!may_send() && now < frame_due_) return std::nullopt;
  Frame frame{origin_, session_, acknowledged_ + sent_ + 1, {}, received_, now, peer_stamp_, std::nullopt};
  while (may_send()) bytes_in_flight_ += frame.messages.emplace_back(outbox_[sent_++]).size();
  if (sent_ > 0) resend_at_ = std::min(resend_at_, now + (options_.heartbeat << unanswered_resends_));
  frame_due_ = now + options_.heartbeat;
  return frame;
}

Time Channel::wake_time() const { return std::min(frame_due_, resend_at_); }

}  // namespace fedsched
