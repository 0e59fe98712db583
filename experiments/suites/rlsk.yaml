# RLSK (IC2E 2020) on Alibaba's jobs; see docs/methods/rlsk.md.
#   FEDSCHED_TRACES=FOLDER fedsched compare experiments/suites/rlsk.yaml --out out/rlsk
# All routers have the same order and placer.
name: RLSK against other routers
policies: [rlsk, least-load, round-robin/fifo/kube, random/fifo/kube, first-fit/fifo/kube, late/fifo/kube,
           rlsk-mask/fifo/kube]
figures: [rlsk_reward, rlsk_utilization, imbalance_between, imbalance_within, makespan, mean_jct, delays]
axis: load, as a multiple of the trace's arrival rate
train:
  - policy: rlsk
    episodes: 300
    episode_jobs: 150
    on:
      - name: load 1
        workload: &trace "${FEDSCHED_TRACES}/alibaba-v2017/batch_task.csv.gz"
        until: 40000
        max_instances: 2000
        every: 3
        federation: &federation
          clusters:
            - {name: a, nodes: [{count: 24, cpu: 64, memory: 256Gi}]}
            - {name: b, nodes: [{count: 16, cpu: 64, memory: 384Gi}]}
            - {name: c, nodes: [{count: 24, cpu: 32, memory: 192Gi}]}
            - {name: d, nodes: [{count: 16, cpu: 32, memory: 96Gi}]}
      - {name: load 0.5, workload: *trace, until: 40000, max_instances: 2000, every: 3, load_scale: 0.5, federation: *federation}
      - {name: load 2, workload: *trace, until: 40000, max_instances: 2000, every: 3, load_scale: 2, federation: *federation}
claims:
  - {figure: rlsk_reward, policy: rlsk, against: least-load, published: above 1, at_least: 1}
  - {figure: rlsk_reward, policy: rlsk, against: round-robin/fifo/kube, published: above 1, at_least: 1}
  - {figure: rlsk_reward, policy: rlsk, against: random/fifo/kube, published: above 1, at_least: 1}
  - {figure: rlsk_reward, policy: rlsk, against: first-fit/fifo/kube, published: above 1, at_least: 1}
  - {figure: rlsk_reward, policy: rlsk-mask/fifo/kube, against: least-load}
  - {figure: rlsk_utilization, policy: rlsk, against: least-load, published: above 1, at_least: 1}
  - {figure: imbalance_between, policy: rlsk, against: least-load, published: below 1, at_most: 1}
  - {figure: imbalance_within, policy: rlsk, against: least-load, published: below 1, at_most: 1}
  - {figure: makespan, policy: rlsk, against: least-load, published: slightly above 1}
cases:
  - {name: window 1 at 0.5, x: 0.5, workload: *trace, from: 40000, max_instances: 2000, every: 3, jobs: 250, load_scale: 0.5, federation: *federation}
  - {name: window 1 at 1, x: 1, workload: *trace, from: 40000, max_instances: 2000, every: 3, jobs: 250, load_scale: 1, federation: *federation}
  - {name: window 1 at 2, x: 2, workload: *trace, from: 40000, max_instances: 2000, every: 3, jobs: 250, load_scale: 2, federation: *federation}
  - {name: window 2 at 0.5, x: 0.5, workload: *trace, from: 43500, max_instances: 2000, every: 3, jobs: 250, load_scale: 0.5, federation: *federation}
  - {name: window 2 at 1, x: 1, workload: *trace, from: 43500, max_instances: 2000, every: 3, jobs: 250, load_scale: 1, federation: *federation}
  - {name: window 2 at 2, x: 2, workload: *trace, from: 43500, max_instances: 2000, every: 3, jobs: 250, load_scale: 2, federation: *federation}
  - {name: window 3 at 0.5, x: 0.5, workload: *trace, from: 47000, max_instances: 2000, every: 3, jobs: 250, load_scale: 0.5, federation: *federation}
  - {name: window 3 at 1, x: 1, workload: *trace, from: 47000, max_instances: 2000, every: 3, jobs: 250, load_scale: 1, federation: *federation}
  - {name: window 3 at 2, x: 2, workload: *trace, from: 47000, max_instances: 2000, every: 3, jobs: 250, load_scale: 2, federation: *federation}
  - {name: window 4 at 0.5, x: 0.5, workload: *trace, from: 50500, max_instances: 2000, every: 3, jobs: 250, load_scale: 0.5, federation: *federation}
  - {name: window 4 at 1, x: 1, workload: *trace, from: 50500, max_instances: 2000, every: 3, jobs: 250, load_scale: 1, federation: *federation}
  - {name: window 4 at 2, x: 2, workload: *trace, from: 50500, max_instances: 2000, every: 3, jobs: 250, load_scale: 2, federation: *federation}
  - {name: window 5 at 0.5, x: 0.5, workload: *trace, from: 54000, max_instances: 2000, every: 3, jobs: 250, load_scale: 0.5, federation: *federation}
  - {name: window 5 at 1, x: 1, workload: *trace, from: 54000, max_instances: 2000, every: 3, jobs: 250, load_scale: 1, federation: *federation}
  - {name: window 5 at 2, x: 2, workload: *trace, from: 54000, max_instances: 2000, every: 3, jobs: 250, load_scale: 2, federation: *federation}
