// These tests pin the bytes of messages, and check that damaged messages are refused.
#include "tests/support/builders.hpp"
#include "transport/codec/agent_wire.hpp"
#include "transport/zmq/socket.hpp"

namespace fedsched {
namespace {

using namespace std::string_literals;
using namespace std::chrono_literals;

Report sample_report() {
  Summary summary;
  summary.time = 5;
  summary.used = amount(1, 2, 3);
  summary.ready = {{0.1, 2, 1e300}};
  summary.unstarted_work = {{-4, 5, 6}};
  summary.free = {{1, 0, amount(1), amount(0.5), 3, 2, true}};
  summary.reservations = {{8, 60, -1, "wide"}};
  summary.offers = {{9, 70}};
  summary.power = {amount(4), 2, 1, 300};
  summary.rooms = {{amount(1)}};
  return {7, summary, true, {1}, {2, 3}, {}, {{4, {{0, 5, 2}}}}, {{10}, {20, 30}}};
}

TEST(Wire, ARecallHasTheseBytes) {
  const std::string bytes =
      "\x83\xa1v\x01\xa4type\xa6recall\xa4"
      "body\x81\xa3job\xcd\x01\x2c"s;
  EXPECT_EQ(encode(Recall{300}), bytes);
  EXPECT_EQ(decode<Recall>(bytes).job, 300);
}

TEST(Wire, AHelloHasTheseBytes) {
  const std::string resources =
      "\x83\xa3"
      "cpu\x02\xa6memory\x03\xa3gpu\x00"s;
  EXPECT_EQ(encode(Hello{"a", {2, 3, 0}, {{{2, 3, 0}}}}),
            "\x83\xa1v\x01\xa4type\xa5hello\xa4"
            "body\x84\xa4name\xa1"
            "a\xa8"
            "capacity" +
                resources + "\xa6shapes\x91" + resources + "\xa5nodes\x01");
}

TEST(Wire, JobsAndReportsSurviveExactly) {
  const JobPtr sent = job(4, {task(amount(0.5, 2, 0.25), 3, 1.5), task(amount(1), 1, 2, {0})});
  EXPECT_TRUE(*decode<Assign>(encode(Assign{sent})).job == *sent);
  const auto report = decode<Report>(encode(sample_report()));
  EXPECT_EQ(encode(report), encode(sample_report()));
  EXPECT_TRUE(report.summary.ready == sample_report().summary.ready);
  EXPECT_TRUE(report.summary.free == sample_report().summary.free);
  EXPECT_THAT(report.finished, ElementsAre(2, 3));
}

TEST(Wire, EveryRuleOfAJobSurvives) {
  Job sent = *job(4, {task(amount(1), 3)});
  sent.priority = -2;
  sent.queue = "q";
  sent.user = "ann";
  sent.allowed_clusters = {"a", "b"};
  sent.preferred_clusters = {"b"};
  sent.max_wait = kNever;
  sent.tasks[0].gang = true;
  sent.tasks[0].selector = parse_selector("zone=x|y gpu_model!=T4");
  const Standing standing{true, true, true, {9}};
  const auto got = decode<Assign>(encode(Assign{std::make_shared<const Job>(sent), {}, 5, 7, standing}));
  EXPECT_TRUE(*got.job == sent);
  EXPECT_EQ(got.max_wait, 5);
  EXPECT_EQ(got.overtaken, 7);
  EXPECT_TRUE(got.standing == standing);
}

TEST(Wire, AnUnknownFieldIsIgnoredSoThatLaterReleasesCanAddSome) {
  EXPECT_EQ(decode<Recall>("\x83\xa1v\x01\xa4type\xa6recall\xa4"
                           "body\x82\xa3new\xc3\xa3job\x05")
                .job,
            5);
}

TEST(Wire, EachKindOfBadMessageIsAProtocolError) {
  const std::string head =
      "\x83\xa1v\x01\xa4type\xa6recall\xa4"
      "body";
  const std::vector<std::pair<const char*, std::string>> rows = {
      {"empty", ""},
      {"trailing bytes", encode(Recall{1}) + "\x01"},
      {"another version", encode(Recall{1}).replace(3, 1, "\x02")},
      {"another type", encode(sample_report())},
      {"a missing field", head + "\x80"},
      {"a negative id", head + "\x81\xa3job\xff"},
      {"text for a number", head + "\x81\xa3job\xa1x"},
      {"an array that claims four billion items", "\xdd\xff\xff\xff\xff"},
      {"endless nesting", std::string(5000, '\x91')}};
  for (const auto& [what, bytes] : rows) EXPECT_THROW(decode<Recall>(bytes), ProtocolError) << what;
}

TEST(Wire, EveryTruncationIsAProtocolError) {
  const std::string bytes = encode(sample_report());
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(decode<Report>(bytes.substr(0, size)), ProtocolError);
}

TEST(Wire, ValuesThatAnAgentCannotUseAreRefused) {
  Report report = sample_report();
  report.summary.ready[0] = std::nan("");
  EXPECT_THROW(decode<Report>(encode(report)), ProtocolError);
  EXPECT_THROW(unpack<std::int32_t>(pack(std::int64_t{1} << 31)), ProtocolError);
  for (const JobPtr& bad : {job(0, {}), job(0, {task(amount(-1))}), job(0, {task(amount(1), 0)}),
                            job(0, {task(amount(1, 1, 1.5))}), job(0, {task(amount(1), 1, 1, {1})}),
                            job(0, {task(amount(1), 1, 1, {0})})}) {
    EXPECT_THROW(decode<Assign>(encode(Assign{bad})), ProtocolError);
  }
}

TEST(Socket, CarriesMessagesBothWaysAndKnowsWhoIsThere) {
  const Scratch scratch;
  const std::string endpoint = "ipc://" + scratch.path("socket");
  Socket peer = Socket::connect(endpoint, "east");
  peer.send("sent before anyone listens");
  Socket listener = Socket::listen(endpoint);
  const Incoming incoming = listener.receive();
  EXPECT_EQ(incoming.peer, "east");
  EXPECT_EQ(incoming.bytes, "sent before anyone listens");
  EXPECT_FALSE(listener.send_to("west", "lost"));
  ASSERT_TRUE(listener.send_to("east", "answer"));
  EXPECT_EQ(peer.receive().bytes, "answer");
  EXPECT_FALSE(peer.receive(1ms).has_value());
}

}  // namespace
}  // namespace fedsched
