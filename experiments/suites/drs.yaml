# DRS (Software: Practice and Experience, doi 10.1002/spe.3284) on its three workloads; see docs/methods/drs.md.
#   fedsched compare experiments/suites/drs.yaml --out out/drs
name: DRS against kube-scheduler
policies: [drs, least-load/fifo/kube, least-load/fifo/random, least-load/fifo/round-robin, drs-greedy]
baseline: least-load/fifo/kube
figures: [node_utilization, node_imbalance, makespan]
axis: load, as a multiple of the paper's arrival rate
train:
  - policy: drs
    for: even
    episodes: 200
    episode_jobs: 60
    on:
      - {name: load 0.5, generate: {family: drs-even, seed: 101}, load_scale: 0.5}
      - {name: load 1, generate: {family: drs-even, seed: 102}, load_scale: 1}
      - {name: load 1.5, generate: {family: drs-even, seed: 103}, load_scale: 1.5}
      - {name: load 2, generate: {family: drs-even, seed: 104}, load_scale: 2}
  - policy: drs
    for: random
    episodes: 200
    episode_jobs: 60
    on:
      - {name: load 0.5, generate: {family: drs-random, seed: 101}, load_scale: 0.5}
      - {name: load 1, generate: {family: drs-random, seed: 102}, load_scale: 1}
      - {name: load 1.5, generate: {family: drs-random, seed: 103}, load_scale: 1.5}
      - {name: load 2, generate: {family: drs-random, seed: 104}, load_scale: 2}
  - policy: drs
    for: cpu
    episodes: 200
    episode_jobs: 60
    on:
      - {name: load 0.5, generate: {family: drs-cpu, seed: 101}, load_scale: 0.5}
      - {name: load 1, generate: {family: drs-cpu, seed: 102}, load_scale: 1}
      - {name: load 1.5, generate: {family: drs-cpu, seed: 103}, load_scale: 1.5}
      - {name: load 2, generate: {family: drs-cpu, seed: 104}, load_scale: 2}
claims:
  - {figure: node_utilization, policy: drs, against: &kube least-load/fifo/kube, in: &paper [even 1, random 1, cpu 1], published: 1.2729, at_least: 1.27}
  - {figure: node_imbalance, policy: drs, against: *kube, in: *paper, published: 0.345, at_most: 0.345}
  - {figure: node_imbalance, policy: drs, against: *kube, in: *paper, at_most: 0.76}
  - {figure: makespan, policy: drs, against: *kube, in: *paper, published: 1.03 to 1.06}
cases:
  - {name: even 0.5, family: even, x: 0.5, generate: {family: drs-even, seed: 1}, load_scale: 0.5}
  - {name: even 1, family: even, x: 1, generate: {family: drs-even, seed: 1}, load_scale: 1}
  - {name: even 1.5, family: even, x: 1.5, generate: {family: drs-even, seed: 1}, load_scale: 1.5}
  - {name: even 2, family: even, x: 2, generate: {family: drs-even, seed: 1}, load_scale: 2}
  - {name: random 0.5, family: random, x: 0.5, generate: {family: drs-random, seed: 1}, load_scale: 0.5}
  - {name: random 1, family: random, x: 1, generate: {family: drs-random, seed: 1}, load_scale: 1}
  - {name: random 1.5, family: random, x: 1.5, generate: {family: drs-random, seed: 1}, load_scale: 1.5}
  - {name: random 2, family: random, x: 2, generate: {family: drs-random, seed: 1}, load_scale: 2}
  - {name: cpu 0.5, family: cpu, x: 0.5, generate: {family: drs-cpu, seed: 1}, load_scale: 0.5}
  - {name: cpu 1, family: cpu, x: 1, generate: {family: drs-cpu, seed: 1}, load_scale: 1}
  - {name: cpu 1.5, family: cpu, x: 1.5, generate: {family: drs-cpu, seed: 1}, load_scale: 1.5}
  - {name: cpu 2, family: cpu, x: 2, generate: {family: drs-cpu, seed: 1}, load_scale: 2}
