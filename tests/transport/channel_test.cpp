// These tests cover reliable delivery between live agents, and the keys that secure their sockets.
#include "transport/channel.hpp"

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/random.hpp"
#include "common/storage/state_folder.hpp"
#include "tests/support/builders.hpp"
#include "transport/zmq/score_link.hpp"
#include "transport/zmq/secure_link.hpp"
#include "transport/zmq/service_listener.hpp"

namespace fedsched {
namespace {

TEST(Channel, DeliversEachMessageOnceAndInOrderThroughLossRepeatsAndDelays) {
  Random random(1);
  std::array<Channel, 2> ends = {Channel("o", 1, {}), Channel("o", 1, {})};
  std::multimap<Time, std::pair<std::size_t, Frame>> network;
  std::vector<std::string> sent;
  std::vector<std::string> received;
  for (Time now = 0; now < 100 * kSecond; now += kSecond / 100) {
    if (sent.size() < 500) ends[0].send(sent.emplace_back(std::to_string(now)));
    for (std::size_t from = 0; from < 2; ++from) {
      const std::optional<Frame> frame = ends.at(from).poll(now);
      for (std::size_t copies = random.below(3); frame && copies > 0; --copies)
        network.emplace(now + static_cast<Time>(random.below(kSecond)), std::pair(1 - from, *frame));
    }
    for (; !network.empty() && network.begin()->first <= now; network.erase(network.begin())) {
      const auto& [to, frame] = network.begin()->second;
      std::ranges::copy(ends.at(to).receive(now, frame), std::back_inserter(received));
    }
  }
  EXPECT_EQ(received, sent);
  EXPECT_EQ(ends[0].unacknowledged(), 0);
  EXPECT_GT(ends[0].heard_by_peer(), 95 * kSecond);
}

TEST(Channel, RefusesAMessageThatNoFrameCouldCarry) {
  EXPECT_THROW(Channel("o", 1, {}).send(std::string(kMaxFrameBytes, 'x')), std::length_error);
}

TEST(SecureLink, KnowsAPeerByItsKeyAndAdmitsNoOther) {
  const Scratch scratch;
  const KeyPair global = keep_key_pair(scratch.path("global"));
  const KeyPair east = keep_key_pair(scratch.path("east"));
  const KeyPair stranger = keep_key_pair(scratch.path("stranger"));
  EXPECT_EQ(keep_key_pair(scratch.path("east")).open, east.open);
  std::set<std::string> asked;
  AgentListener listener({"tcp://127.0.0.1:*"}, global,
                         [&](const std::string& key) { return *asked.insert(key).first == east.open; });
  AgentCaller outsider(listener.endpoints().front(), stranger, global.open);
  AgentCaller member(listener.endpoints().front(), east, global.open);
  std::optional<std::string> answer;
  for (int round = 0; round < 10'000 && (!answer || asked.size() < 2 || round < 20); ++round) {
    outsider.send("from outside");
    member.send("from east");
    listener.wait(kSecond / 100, -1);
    while (const std::optional<Incoming> incoming = listener.receive()) {
      EXPECT_EQ(incoming->bytes, "from east");
      EXPECT_EQ(incoming->peer, east.open);
      listener.send(east.open, "welcome");
    }
    if (!answer) answer = member.receive();
  }
  EXPECT_EQ(answer, "welcome");
  EXPECT_EQ(asked.size(), 2);
}

TEST(SecureLink, WorksOverIpv6) {
  if (read_file("/proc/net/if_inet6").find(" lo") == std::string::npos) GTEST_SKIP() << "there is no IPv6";
  const Scratch scratch;
  const KeyPair keys = keep_key_pair(scratch.path("key"));
  AgentListener listener({"tcp://[::1]:*"}, keys, [](const std::string& /*key*/) { return true; });
  AgentCaller caller(listener.endpoints().front(), keys, keys.open);
  std::optional<Incoming> incoming;
  for (int round = 0; round < 3000 && !incoming; ++round) {
    caller.send("hello");
    listener.wait(kSecond / 100, -1);
    incoming = listener.receive();
  }
  EXPECT_EQ(incoming.value_or(Incoming()).bytes, "hello");
}

TEST(PolicyService, WithKeysHearsOnlyTheAllowedClusters) {
  const Scratch scratch;
  const StateFolder state(scratch.path("s"));
  state.create();
  EXPECT_THROW(ServiceListener("tcp://127.0.0.1:*", state), InputError);
  const std::string global = keep_key_pair(state.secret_key("global")).open;
  const KeyPair east = keep_key_pair(scratch.path("east"));
  write_file(state.allowed_key("east"), east.open);
  ServiceListener listener("tcp://127.0.0.1:*", state);
  Socket plain = Socket::call(listener.endpoint());
  Socket stranger = Socket::call(listener.endpoint(), {{keep_key_pair(scratch.path("other")), global}});
  Socket member = Socket::call(listener.endpoint(), {{east, global}});
  const std::chrono::milliseconds none(0);
  int answers = 0;
  for (int round = 0; round < 3000 && answers < 20; ++round) {
    for (Socket* const caller : {&plain, &stranger, &member})
      std::ignore = caller->try_send(caller == &member ? "allowed" : "barred", none);
    if (const std::optional<Incoming> incoming = listener.receive(std::chrono::milliseconds(10))) {
      EXPECT_EQ(incoming->bytes, "allowed");
      listener.send(incoming->peer, "answer");
    }
    answers += member.receive(none) ? 1 : 0;
  }
  EXPECT_EQ(answers, 20);
}

TEST(PolicyService, NeedsKeysWhereverAnotherMachineCouldReachIt) {
  for (const char* endpoint :
       {"tcp://*:1", "tcp://0.0.0.0:*", "tcp://[::]:1", "tcp://eth0:1", "tcp://a.example:1"})
    EXPECT_TRUE(is_beyond_loopback(endpoint)) << endpoint;
  for (const char* endpoint : {"tcp://127.0.0.1:*", "tcp://[::1]:1", "tcp://localhost:1", "ipc://socket"})
    EXPECT_FALSE(is_beyond_loopback(endpoint)) << endpoint;
}

TEST(Secret, ThatOthersCanReadIsRefused) {
  const Scratch scratch;
  EXPECT_EQ(load_or_create_secret(scratch.path("token"), "first"), "first");
  EXPECT_EQ(load_or_create_secret(scratch.path("token"), "second"), "first");
  std::filesystem::permissions(scratch.path("token"), std::filesystem::perms::others_read,
                               std::filesystem::perm_options::add);
  EXPECT_THAT(input_error([&] { load_or_create_secret(scratch.path("token"), "third"); }),
              HasSubstr("chmod 600"));
}

}  // namespace
}  // namespace fedsched
