#include "tests/fuzz/targets.hpp"

#include <fstream>

#include "common/base/process.hpp"
#include "common/parse/document.hpp"
#include "traces/estimates.hpp"
#include "traces/load.hpp"
#include "transport/channel.hpp"
#include "transport/codec/live_codec.hpp"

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
  return decodes_stably<ToGlobal>(input) || decodes_stably<ToLocal>(input);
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
  summary.free = {{0, 0, some, some, 3, 2, true}};
  summary.offers = summary.reservations = {{7, 5, -1, "wide"}};
  std::vector<std::string> seeds;
  for (const ToGlobal& message : std::vector<ToGlobal>{
           Join{
               {"east", some, {{some}}, 1, {{some, 1, {{"zone", "b"}}}}}, "f", "process", {attempt}, summary},
           Update{{1, summary, false, {}, {}, {7}, {}},
                  {{attempt, 3}},
                  {{attempt, JobState::kFailed, "why", 1, 9, {4}, {run}}},
                  {}},
           JobAnswer{1, Reason{"quota", "east", "text"}, {run}, {{"0.0.1", run.id, 4}}, "bytes"}})
    seeds.push_back(to_bytes(message));
  for (const ToLocal& message :
       std::vector<ToLocal>{Welcome{"f", {"learned", {{"learned", "{}"}}, "", 0}, 30, {attempt}},
                            Deliver{attempt, std::make_shared<const JobSpec>(sample_spec())}, Stop{attempt},
                            Drop{{attempt}}, JobQuestion(), Recall{1}, BacklogForecast(), Evict{1},
                            Scale{1, some}, QueueAllowances{some, {{"q", 2, some}}},
                            Inquiry{{{std::make_shared<const Job>(sample_spec().job), -1}}}})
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

/// As a workload and as a federation, in whatever format it is taken for.
bool try_file(std::string_view input) {
  static const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "input";
  std::ofstream(file, std::ios::binary) << input;
  std::variant<Workload, Federation> loaded;
  try {
    loaded = load_either(file, {}, {});
  } catch (const InputError&) {
    return false;
  }
  if (const auto* workload = std::get_if<Workload>(&loaded)) {
    for (const JobPtr& job : jobs_with_estimates(*workload, Estimates::kNone, 1))
      require(well_formed(*job), "the agents can run what was read");
  }
  return true;
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long ones go on in the next line
std::vector<std::string> file_seeds() {
  return {
      "Title\njob;task;submit;Duration (s);cpu;memory;after;node_labels\n\"a;\"\"b\";x;13/2/24 1:00 "
      "PM;1.234,5;0,5;4 GiB;;a=b or c>1\n"
      "c;y;2024-03-01T00:00:00+01:00;1-01:30:00;1;1G;;tolerate:*\nc;z;;1h30m;1;;y;\n",
      "JobID|Submit|Elapsed|Timelimit|State|NCPUS|ReqMem|AllocTRES\n1_2|2024-03-01T10:00:00|1-00:00:10|30:00|"
      "FAILED|2|2Gc|node=2,gres/gpu=2\n",
      "JobID|JobName|Submit|Start|End|AllocCPUS|NNodes|AllocGRES|Comment\n"
      "7+0|a|b|01.03.24 10:00|1709287200|1709287260|4|2|gpu:v100:2|c|d\n",
      "job,start,end,cpu,Memory [GiB]\na,2024-03-01 10:00,2024-03-01 11:00,2 cores,1\n"
      "b,13/03/24 10:00,13/03/24 11:00,1,1\n",
      "job,\"Duration\n(mm:ss)\",cpu\na,01:00,1\nb,02:00,1\nall,03:00,2\n",
      ",0,1,2,3,4,5,6,7\n0,100,200,7,1,3,Terminated,50,0.125\n",
      "100,200,7,1,3,Terminated,50,0.125\n",
      "M1,1,j_1,1,Terminated,5,9,100,0.5\nR2_1,2,j_1,1,Terminated,6,19,50,0.5\n",
      "0,1,add,,64,0.69,1\n",
      "; A log\n1 0 5 10 4 -1 -1 4 20 -1 1 1 1 -1 -1 -1 -1 -1\n",
      "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,scheduled_time\np,"
      "1000,64,1,500,A|B,0,9,1\n",
      R"({"apiVersion":"v1","items":[{"kind":"Pod","metadata":{"name":"p","creationTimestamp":"2024-03-01T00:00:00Z"},"spec":{"containers":[{"resources":{"limits":{"cpu":"1","nvidia.com/gpu":"1"}}}]},)"
      R"("status":{"phase":"Failed","startTime":"2024-03-01T00:00:01Z","containerStatuses":[{"state":{"terminated":{"finishedAt":"2024-03-01T00:00:09Z"}}}]}}]})",
      "clusters: [{name: a, nodes: [{cpu: 1, count: 2, taints: [a=b], labels: {c: d}}]}]\nqueues: [{name: q, "
      "quota: {cpu: 1}}]\n"};
}
// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace

const std::vector<FuzzTarget>& fuzz_targets() {
  static const std::vector<FuzzTarget> targets = {
      {"message", try_message, message_seeds}, {"job", try_job, job_seeds}, {"file", try_file, file_seeds}};
  return targets;
}

}  // namespace fedsched
