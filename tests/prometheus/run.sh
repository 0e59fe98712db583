#!/usr/bin/env bash
# Checks the alert rules with promtool, and holds them to the metrics of a running federation.
# `fedsched` and `promtool` must be on the PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
rules=../../packaging/prometheus/alerts.yaml

promtool check rules "$rules"
promtool test rules alerts_test.yaml

folder=$(mktemp -d)
export FEDSCHED_STATE=$folder/state
fedsched up >/dev/null 2>&1 &
up=$!
trap 'kill "$up"; wait "$up" || true; rm -rf "$folder"' EXIT
until [[ -e $FEDSCHED_STATE/ready ]]; do
  kill -0 "$up"
  sleep 0.05
done
fedsched wait "$(fedsched submit --cpu 100m -- sleep 0.1)"
curl --fail --silent --header "Authorization: Bearer $(fedsched token create prometheus --role viewer)" \
  "$(cat "$FEDSCHED_STATE/server")/metrics" >"$folder/metrics"
promtool check metrics <"$folder/metrics"
grep -o 'fedsched_[a-z_]*' "$rules" | while read -r metric; do
  grep -q "^${metric}[{ ]" "$folder/metrics" || {
    echo "The rules use $metric, which the global agent does not serve." >&2
    exit 1
  }
done
