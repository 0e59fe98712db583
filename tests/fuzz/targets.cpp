#include "tests/fuzz/targets.hpp"

#include "common/document.hpp"
#include "transport/channel.hpp"
#include "transport/live_codec.hpp"

namespace fedsched {
namespace {

const char* const sample_job = R"(name: nightly
priority: -2
queue: research
allowed_clusters: [east, west]
preferred_clusters: east
max_wait: 2h
on_lost: requeue
directory: /data
tasks:
  - {name: extract, command: &words [sh, -c, "./extract", ""], cpu: 2, memory: 4Gi, instances: 8, estimate: 10m, env: {A: b}}
  - name: load
    command: *words
    gpu: 0.5
    gang: true
    node_labels: gpu_model=T4|V100 zone!=b
    after: [extract]
    retries: 3
    time_limit: 1h
    net_in: 40M
  - {command: echo hello, duration: 1.5, after: extract load}
)";

const char* const sample_manifest = R"(apiVersion: batch/v1
kind: Job
metadata: {name: shards, namespace: batch}
spec:
  completions: 4
  parallelism: 2
  completionMode: Indexed
  activeDeadlineSeconds: 60
  template:
    metadata: {labels: {a: b}}
    spec:
      nodeSelector: {disk: ssd}
      tolerations: [{key: spot, operator: Exists, effect: NoSchedule}, {key: team, value: ml}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: rank, operator: Gt, values: ["3"]}]
              - matchFields: [{key: metadata.name, operator: NotIn, values: [n]}]
      initContainers: [&side {name: s, image: i, restartPolicy: Always, resources: {limits: {memory: 1e9}}}]
      containers: [{<<: *side, name: m, env: [{name: A, value: b}], resources: {requests: {cpu: 0.5}}}]
)";

JobSpec sample_spec() { return read_job_spec(Document::parse(sample_job, "job.yaml")); }

template <class Message>
bool decodes_stably(std::string_view input) {
  std::string bytes;
  try {
    bytes = to_bytes(from_bytes<Message>(input));
  } catch (const ProtocolError&) {
    return false;
  }
  require(to_bytes(from_bytes<Message>(bytes)) == bytes, "a message that was accepted can be sent on");
  return true;
}

bool decodes(std::string_view input) {
  return decodes_stably<Upward>(input) || decodes_stably<Downward>(input);
}

bool try_message(std::string_view input) {
  Frame frame;
  try {
    frame = decode_frame(input);
  } catch (const ProtocolError&) {
    return decodes(input);
  }
  Channel channel(frame.origin, frame.session, {});
  channel.send("waiting");
  channel.poll(1);
  for (const std::string& message : channel.receive(kSecond, frame)) decodes(message);
  channel.poll(2 * kSecond);
  return true;
}

std::vector<std::string> message_seeds() {
  const Attempt attempt{1, 2};
  const Resources some{1000, 5, 0};
  const RunRecord run{{attempt}, 0, "n", 1, 3, {"score", {{0, 0.5, "n"}}}, RunResult()};
  Summary summary;
  summary.rooms_by_kind = {summary.rooms = {{some}}};
  summary.backfill = {5, summary.rooms, some, "wide"};
  summary.queues.emplace_back().name = "queue";
  summary.stuck = {7};
  std::vector<std::string> seeds;
  for (const Upward& message : std::vector<Upward>{
           Join{
               {"east", some, {{some}}, 1, {{some, 1, {{"zone", "b"}}}}}, "f", "process", {attempt}, summary},
           Update{{1, summary, false, {}, {}, {7}, {}},
                  {{attempt, 3}},
                  {{attempt, JobState::kFailed, "why", 1, 9, {4}, {run}}},
                  {}},
           JobAnswer{1, Reason{"quota", "east", "text"}, {run}, {{"0.0.1", run.id, 4}}, "bytes"}})
    seeds.push_back(to_bytes(message));
  for (const Downward& message : std::vector<Downward>{
           Welcome{"f", {"learned", {{"learned", "{}"}}, "", 0}, 30, {attempt}},
           Deliver{attempt, std::make_shared<const JobSpec>(sample_spec())}, Stop{attempt}, Drop{{attempt}},
           JobQuestion(), Recall{1}, Outlook(), Evict{1}, Scale{1, some}, Shares{some, {{"q", 2, some}}}})
    seeds.push_back(to_bytes(message));
  seeds.push_back(encode_frame({"origin", 1, 1, {seeds.front(), seeds.back()}, 1, 5, 4, "why"}));
  return seeds;
}

/// As `submit` reads a file, and as the API reads a request.
bool try_job(std::string_view input) {
  bool accepted = false;
  for (const bool as_json : {false, true}) {
    JobSpec spec;
    std::string text;
    try {
      spec = read_job_spec(as_json ? Document::parse_json(input, "job")
                                   : Document::parse(std::string(input), "job"));
      text = format_job_spec(spec);
    } catch (const InputError&) {
      continue;
    }
    require(read_job_spec(Document::parse_json(text, "job")) == spec, "the API reads a job as `submit` did");
    require(*from_bytes<JobSpecPtr>(to_bytes(std::make_shared<const JobSpec>(spec))) == spec,
            "a job is stored whole");
    accepted = true;
  }
  return accepted;
}

std::vector<std::string> job_seeds() {
  return {sample_job, sample_manifest, format_job_spec(sample_spec()),
          R"({"tasks": [{"command": ["true"], "cpu": 0.5, "gang": false}]})"};
}

}  // namespace

const std::vector<FuzzTarget>& fuzz_targets() {
  static const std::vector<FuzzTarget> targets = {{"message", try_message, message_seeds},
                                                  {"job", try_job, job_seeds}};
  return targets;
}

}  // namespace fedsched
