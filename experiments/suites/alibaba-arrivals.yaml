# `learned` against the baselines on six disjoint windows of Alibaba's 2017 trace, with all jobs at their real times:
#   FEDSCHED_TRACES=FOLDER fedsched compare experiments/suites/alibaba-arrivals.yaml --out out/alibaba-arrivals
name: Learned and heuristic policies on Alibaba's arrivals
baseline: least-load
seeds: 3
policies:
  [learned, learned-makespan, learned-jct, least-load, least-load/shortest/kube, ray, rlsk-ppo, rlsk-mask/shortest/best-fit,
   least-work/shortest/best-fit,
   late/shortest/best-fit, late/longest/best-fit]
cases:
  - {name: window 1, workload: &trace "${FEDSCHED_TRACES}/alibaba-v2017/batch_task.csv.gz", from: 40000, until: 43400, clusters: 3}
  - {name: window 2, workload: *trace, from: 43400, until: 46800, clusters: 4}
  - {name: window 3, workload: *trace, from: 46800, until: 50200, clusters: 5}
  - {name: window 4, workload: *trace, from: 50200, until: 53600, clusters: 3}
  - {name: window 5, workload: *trace, from: 53600, until: 57000, clusters: 4}
  - {name: window 6, workload: *trace, from: 57000, until: 60400, clusters: 5}
