#!/usr/bin/env bash
# Installs the build in both ways, and uses each installation from another folder. Run it as `./dev test-install`.
set -euo pipefail
project=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake --install "$project/build" --prefix "$scratch/from-source" >/dev/null
cp "$project"/build/packages/*.deb .

agents=(fedsched_*.deb)
apt-get --quiet --simulate install ./*.deb >/dev/null
depends=$(dpkg-deb --field "${agents[0]}" Depends)
[[ $depends == *libzmq* && $depends != *torch* ]]
[[ $(dpkg-deb --field fedsched-train_*.deb Depends) == *libtorch* ]]
dpkg-deb --extract "${agents[0]}" from-package
refusal=$(from-package/usr/bin/fedsched train --out model 2>&1 || true)
[[ $refusal == *"install the package fedsched-train"* ]]
dpkg-deb --extract fedsched-train_*.deb from-package

# An installation must work once the checkout and its build are gone, so nothing in it may lead back there.
if grep --recursive --files-with-matches --fixed-strings "$project/" from-package from-source ||
  find from-package from-source -lname "$project/*" | grep .; then
  echo "These files refer to $project." >&2
  exit 1
fi

# completions WORD... prints what Bash offers for the last word.
completions() {
  bash -c 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _fedsched fedsched; echo "${COMPREPLY[*]}"' \
    "$prefix/share/bash-completion/completions/fedsched" fedsched "$@"
}

for prefix in "$scratch/from-package/usr" "$scratch/from-source"; do
  echo "Trying $prefix"
  (
    cd "$(mktemp --directory --tmpdir="$scratch")"
    export PATH=$prefix/bin:$PATH
    fedsched trace generate --jobs 200 --max-instances 50 --out jobs.csv
    fedsched replay --workload jobs.csv --transport zmq --out replayed >/dev/null
    test -s replayed/report.html
    fedsched train --policy rlsk --workload jobs.csv --episodes 2 --episode-jobs 30 --out rlsk.model >/dev/null
    fedsched compare --workload jobs.csv --policies learned,learned-jct,hierrl,rlsk --model rlsk=rlsk.model --seeds 1 --out compared >/dev/null

    fedsched up --state state >/dev/null &
    trap 'kill $!; wait' EXIT
    until [[ -e state/ready ]]; do kill -0 $! && sleep 0.1 || exit 1; done
    fedsched wait --state state "$(fedsched submit --state state -- true)"

    cmake -S "$prefix/share/doc/fedsched/examples/plugin" -B plugin -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    cmake --build plugin --target compare >/dev/null
    grep -q soonest/small-or-old/snug plugin/report/results.csv

    [[ $(completions tra) == "train trace" && $(completions trace convert --o) == --out ]]
    test -s "$prefix/lib/systemd/system/fedsched-local.service"
  )
done
echo "Both installations work."
