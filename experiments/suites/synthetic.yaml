# The heuristics on generated jobs, so it needs no download:
#   fedsched compare experiments/suites/synthetic.yaml --out out/synthetic
name: Heuristics on synthetic jobs
policies: [least-load, random, round-robin, first-fit, ray, least-work/fifo/best-fit, late/longest/best-fit,
           late/shortest/best-fit, late/tetris/best-fit]
seeds: 3
cases:
  - {name: synthetic batch 1, generate: {jobs: 300, seed: 1, max_instances: 2000}, at_once: true, clusters: 3}
  - {name: synthetic batch 2, generate: {jobs: 300, seed: 2, max_instances: 2000}, at_once: true, clusters: 4}
  - {name: synthetic batch 3, generate: {jobs: 300, seed: 3, max_instances: 2000}, at_once: true, clusters: 5}
  - {name: synthetic stream 1, generate: {jobs: 4000, seed: 4, max_instances: 2000}, every: 5, clusters: 3}
  - {name: synthetic stream 2, generate: {jobs: 4000, seed: 5, max_instances: 2000}, every: 5, clusters: 4}
  - {name: synthetic stream 3, generate: {jobs: 4000, seed: 6, max_instances: 2000}, every: 5, clusters: 5}
