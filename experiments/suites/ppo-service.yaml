# The policy service from a cold start, on synthetic GPU pods; see docs/methods/ppo.md.
#   fedsched compare experiments/suites/ppo-service.yaml --out out/ppo-service
name: The policy service from a cold start
policies: [ppo, &weighted least-load/fifo/weighted, least-load/fifo/best-fit, least-load/fifo/kube]
baseline: *weighted
figures: [mean_jct, mean_wait]
train:
  - policy: ppo
    for: cold
    online: true
    episodes: 0
    on: &pods
      - {name: pods 1, generate: {family: gpu-stream, seed: 101}}
      - {name: pods 2, generate: {family: gpu-stream, seed: 102}}
      - {name: pods 3, generate: {family: gpu-stream, seed: 103}}
      - {name: pods 4, generate: {family: gpu-stream, seed: 104}}
      - {name: pods 5, generate: {family: gpu-stream, seed: 105}}
      - {name: pods 6, generate: {family: gpu-stream, seed: 106}}
      - {name: pods 7, generate: {family: gpu-stream, seed: 107}}
      - {name: pods 8, generate: {family: gpu-stream, seed: 108}}
  - {policy: ppo, for: warm, online: true, episodes: 80, episode_jobs: 1000, on: *pods}
claims:
  - {figure: mean_jct, policy: ppo, against: *weighted, in: cold, at_most: 1.1}
  - {figure: mean_jct, policy: ppo, against: *weighted, in: warm, at_most: 1}
# The same unseen cases, met by a new service and by one that has been learning.
cases:
  - {name: cold 1, family: cold, generate: {family: gpu-stream, seed: 1}}
  - {name: cold 2, family: cold, generate: {family: gpu-stream, seed: 2}}
  - {name: cold 3, family: cold, generate: {family: gpu-stream, seed: 3}}
  - {name: cold 4, family: cold, generate: {family: gpu-stream, seed: 4}}
  - {name: cold 5, family: cold, generate: {family: gpu-stream, seed: 5}}
  - {name: cold 6, family: cold, generate: {family: gpu-stream, seed: 6}}
  - {name: cold 7, family: cold, generate: {family: gpu-stream, seed: 7}}
  - {name: cold 8, family: cold, generate: {family: gpu-stream, seed: 8}}
  - {name: cold 9, family: cold, generate: {family: gpu-stream, seed: 9}}
  - {name: cold 10, family: cold, generate: {family: gpu-stream, seed: 10}}
  - {name: cold 11, family: cold, generate: {family: gpu-stream, seed: 11}}
  - {name: cold 12, family: cold, generate: {family: gpu-stream, seed: 12}}
  - {name: warm 1, family: warm, generate: {family: gpu-stream, seed: 1}}
  - {name: warm 2, family: warm, generate: {family: gpu-stream, seed: 2}}
  - {name: warm 3, family: warm, generate: {family: gpu-stream, seed: 3}}
  - {name: warm 4, family: warm, generate: {family: gpu-stream, seed: 4}}
  - {name: warm 5, family: warm, generate: {family: gpu-stream, seed: 5}}
  - {name: warm 6, family: warm, generate: {family: gpu-stream, seed: 6}}
  - {name: warm 7, family: warm, generate: {family: gpu-stream, seed: 7}}
  - {name: warm 8, family: warm, generate: {family: gpu-stream, seed: 8}}
  - {name: warm 9, family: warm, generate: {family: gpu-stream, seed: 9}}
  - {name: warm 10, family: warm, generate: {family: gpu-stream, seed: 10}}
  - {name: warm 11, family: warm, generate: {family: gpu-stream, seed: 11}}
  - {name: warm 12, family: warm, generate: {family: gpu-stream, seed: 12}}
