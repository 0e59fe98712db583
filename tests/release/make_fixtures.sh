#!/usr/bin/env bash
# Has a release's own programs write the files that later releases must still open. Run it once for each release, with a
# new OUT, and add that folder's name to kReleases in fixtures.hpp. Never write a folder anew.
#
#   tests/release/make_fixtures.sh SOURCE_OF_THE_RELEASE ITS_BIN_FOLDER tests/release/fixtures/NAME
# shellcheck disable=SC2016 # the jobs' own shells expand their variables
set -euo pipefail

# Stores and run files hold their own absolute paths, so the work is done in a private /srv.
if [[ ${1:-} != --inside ]]; then
  mkdir "$3"
  exec unshare --mount --map-root-user "$0" --inside "$(realpath "$1")" "$(realpath "$2")" "$(realpath "$3")"
fi
source=$2 out=$4
PATH=$3:$PATH
mount -t tmpfs none /srv
mkdir /srv/fedsched
cd /srv/fedsched
trap 'jobs -p | xargs -r kill' EXIT

await() { until "$@"; do sleep 0.1; done; }
is_running() { fedsched status --json "$1" | grep -q '"running"'; }
# pack NAME FILE...
pack() { tar --owner=0 --group=0 --numeric-owner --exclude='*.pid' -c "${@:2}" | gzip -9n >"$out/$1.tar.gz"; }
# schedule NAME FLAG... keeps the schedule of a replay as NAME.schedule.
schedule() {
  fedsched replay --out replay "${@:2}"
  mv replay/schedule.csv "$1.schedule"
}

# Workloads and federations.
fedsched trace generate --jobs 60 --max-instances 12 --out jobs.csv
echo 'clusters: [{name: a, nodes: [{count: 3, cpu: 4, memory: 16Gi}]}, {name: b, nodes: [{count: 3, cpu: 8, memory: 16Gi}]}]' >jobs.yaml
cp "$source"/examples/teams.{csv,yaml} .
schedule teams --workload teams.csv --federation teams.yaml --policy late/easy/best-fit
fedsched trace convert teams.csv --out written.csv
fedsched trace convert teams.yaml --out written.yaml
pack inputs jobs.{csv,yaml} teams.{csv,yaml,schedule} written.{csv,yaml}
case=(--workload jobs.csv --federation jobs.yaml --at-once)

# The plugin.
mkdir -p "$out/plugin/fedsched"
cp "$source/packaging/include/fedsched/plugin.hpp" "$out/plugin/fedsched/"
cp "$source/examples/plugin/my_policy.cpp" "$out/plugin/"
c++ -std=c++17 -shared -fPIC -I "$out/plugin" "$out/plugin/my_policy.cpp" -o plugin.so
schedule plugin "${case[@]}" --plugin ./plugin.so --policy soonest/small-or-old/snug
pack plugin plugin.schedule

# A model and a checkpoint of each method.
while read -r method policy flags; do
  echo "${case[*]} --policy $policy" >"$method.replay-flags"
  echo "${case[*]} --policy $policy --episode-jobs 12 $flags" >"$method.train-flags"
  xargs fedsched train --episodes 1 --out "$method" <"$method.train-flags"
  schedule "$method" "${case[@]}" --policy "$policy" --model "$method=$method"
  pack "$method" "$method" "$method".*
done <<'END'
learned learned --from-scratch
hierrl hierrl --from-scratch
rlsk rlsk
drs drs
ppo ppo
q-learning late/shortest/best-fit+q-learning
END

# The policy service's checkpoint, after it has learned.
fedsched serve-policy --checkpoint service.checkpoint --out service.model --listen ipc://service 2>service.log &
await grep -q Listening service.log
until grep -q 'lesson 1 ' service.log; do
  fedsched replay --workload jobs.csv --federation jobs.yaml --policy ppo --policy-service ipc://service --service-deadline 30 --out replay
done
kill $!
wait $!
pack service service.{checkpoint,model}

# State folders, as a host that loses power leaves them.
export FEDSCHED_STATE=s
cat >f.yaml <<'END'
queues: [{name: team, weight: 2}, {name: guests, quota: {cpu: 1}}]
clusters:
  - {name: east, nodes: [{cpu: 3, memory: 1Gi, labels: {zone: a}}]}
  - {name: west, nodes: [{cpu: 1, memory: 1Gi}]}
END
cat >job.yaml <<'END'
name: etl
queue: team
priority: 3
max_wait: 1h
allowed_clusters: east
tasks:
  - {name: extract, command: echo extracted, cpu: 0.5, memory: 64Mi, instances: 2, gang: true, estimate: 1, node_labels: zone=a}
  - {name: load, command: echo loaded $WHAT, env: {WHAT: rows}, after: [extract], retries: 1, time_limit: 1h, estimate: 1}
END
up() {
  rm -rf s
  fedsched up --federation f.yaml --cgroup none "$@" &
  await test -e s/ready
  fedsched cluster drain west
  fedsched submit job.yaml --key nightly
  fedsched wait 1
}
crash() {
  fedsched status --json >status.json
  fedsched key >global.pub
  fedsched trace convert s --out history.csv
  cat s/*.pid | xargs kill -STOP
  cat s/*.pid | xargs kill -KILL
  wait $! || true
}

up
fedsched submit -- sh -c 'echo broken; exit 3'
fedsched wait 2 || true
for retries in 0 1; do
  fedsched submit --retries $retries -- sh -c 'echo try $FEDSCHED_TRY; [ $FEDSCHED_TRY = 2 ] || { echo $PPID >>supervisors; exec sleep 600; }'
done
await test -s supervisors
await is_running 4
# The first task ends, and the second waits in the cluster.
echo 'tasks: [{name: a, command: echo first}, {name: b, command: echo second, cpu: 3, after: [a]}]' >halfway.yaml
fedsched submit halfway.yaml
await is_running 5
fedsched submit --cpu 3 -- true
fedsched cancel 6
fedsched submit --cpu 3 --priority 7 -- echo urgent
sleep 2
crash
xargs kill -KILL <supervisors
pack process s job.yaml status.json global.pub history.csv

up --executor emulated
fedsched submit --estimate 10 --queue guests -- true
await is_running 2
fedsched submit --estimate 0.01 --queue guests -- true
fedsched submit --estimate 0.01 --cpu 3 -- true
crash
pack emulated s job.yaml status.json global.pub history.csv
