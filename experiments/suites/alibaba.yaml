# `learned` against every baseline, with an ablation, on jobs that are submitted at once. The cases are disjoint
# windows of Alibaba's traces, and synthetic GPU pods.
#   FEDSCHED_TRACES=FOLDER fedsched compare experiments/suites/alibaba.yaml --out out/alibaba-suite
# docs/development.md says which files the folder holds.
name: Learned and heuristic policies on batches from Alibaba's traces
baseline: least-load
seeds: 3
policies:
  [learned, learned-makespan, learned-jct,
   least-load, least-load/shortest/kube, random, round-robin, first-fit, ray, hierrl, rlsk-ppo, rlsk-mask/shortest/best-fit,
   least-work/fifo/best-fit,
   least-work/shortest/best-fit, late/shortest/best-fit, late/shortest/weighted, late/longest/best-fit, late/tetris/best-fit,
   learned/shortest/best-fit, late/learned/best-fit]
cases:
  - {name: small 1, family: small, workload: &y2017 "${FEDSCHED_TRACES}/alibaba-v2017/batch_task.csv.gz", from: 40000, until: 42700, max_instances: 1, jobs: 60, at_once: true, clusters: 2}
  - {name: small 2, family: small, workload: *y2017, from: 42800, until: 45500, max_instances: 1, jobs: 150, at_once: true, clusters: 3}
  - {name: small 3, family: small, workload: *y2017, from: 45600, until: 48300, max_instances: 1, jobs: 280, at_once: true, clusters: 4}
  - {name: small 4, family: small, workload: *y2017, from: 48400, until: 51100, max_instances: 1, jobs: 60, at_once: true, clusters: 5}
  - {name: small 5, family: small, workload: *y2017, from: 51200, until: 53900, max_instances: 1, jobs: 150, at_once: true, clusters: 2}
  - {name: small 6, family: small, workload: *y2017, from: 54000, until: 56700, max_instances: 1, jobs: 280, at_once: true, clusters: 3}
  - {name: batch 1, family: batch, workload: *y2017, from: 41000, until: 43700, jobs: 300, at_once: true, clusters: 3}
  - {name: batch 2, family: batch, workload: *y2017, from: 43700, until: 46400, jobs: 300, at_once: true, clusters: 4}
  - {name: batch 3, family: batch, workload: *y2017, from: 46400, until: 49100, jobs: 300, at_once: true, clusters: 5}
  - {name: batch 4, family: batch, workload: *y2017, from: 49100, until: 51800, jobs: 300, at_once: true, clusters: 3}
  - {name: batch 5, family: batch, workload: *y2017, from: 51800, until: 54500, jobs: 300, at_once: true, clusters: 4}
  - {name: batch 6, family: batch, workload: *y2017, from: 54500, until: 57200, jobs: 300, at_once: true, clusters: 5}
  - {name: dag 1, family: dag, workload: &y2018 "${FEDSCHED_TRACES}/alibaba-v2018/batch_task_sample.csv", from: 86400, until: 186400, jobs: 180, at_once: true, clusters: 3}
  - {name: dag 2, family: dag, workload: *y2018, from: 186400, until: 286400, jobs: 180, at_once: true, clusters: 4}
  - {name: dag 3, family: dag, workload: *y2018, from: 286400, until: 386400, jobs: 180, at_once: true, clusters: 5}
  - {name: dag 4, family: dag, workload: *y2018, from: 386400, until: 486400, jobs: 180, at_once: true, clusters: 3}
  - {name: dag 5, family: dag, workload: *y2018, from: 486400, until: 586400, jobs: 180, at_once: true, clusters: 4}
  - {name: dag 6, family: dag, workload: *y2018, from: 586400, until: 686400, jobs: 180, at_once: true, clusters: 5}
  - {name: synthetic gpu 1, family: synthetic gpu, generate: {family: gpu, seed: 1}}
  - {name: synthetic gpu 2, family: synthetic gpu, generate: {family: gpu, seed: 2}}
  - {name: synthetic gpu 3, family: synthetic gpu, generate: {family: gpu, seed: 3}}
  - {name: synthetic gpu 4, family: synthetic gpu, generate: {family: gpu, seed: 4}}
  - {name: synthetic gpu 5, family: synthetic gpu, generate: {family: gpu, seed: 5}}
  - {name: synthetic gpu 6, family: synthetic gpu, generate: {family: gpu, seed: 6}}
