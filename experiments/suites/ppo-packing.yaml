# The policy service in the packing test, where placement matters; see docs/methods/ppo.md.
#   FEDSCHED_TRACES=FOLDER fedsched compare experiments/suites/ppo-packing.yaml --out out/ppo-packing
name: The policy service packs GPUs, from random weights
policies: [ppo, weighted, best-fit, best-fit-gpu, fgd]
baseline: weighted
# No episode comes before the test, so each run's service learns only from the pods that it places.
train:
  - {policy: ppo, online: true, episodes: 0, episode_jobs: 20, on: [{name: none, generate: {family: gpu-stream, seed: 101}}]}
claims:
  - {figure: gpu_allocated, policy: ppo, against: weighted, at_least: 1}
# The reward and the service's settings were chosen on the first 4,000 pods.
cases:
  - name: default
    family: default
    workload: "${FEDSCHED_TRACES}/alibaba-gpu-v2023/openb_pod_list_default.csv"
    skip: 4000
    federation: &nodes "${FEDSCHED_TRACES}/alibaba-gpu-v2023/openb_node_list_gpu_node.csv"
    clusters: 1
    pack: 1.3
  - {name: gpuspec33, family: gpuspec33, workload: "${FEDSCHED_TRACES}/alibaba-gpu-v2023/openb_pod_list_gpuspec33.csv", skip: 4000, federation: *nodes, clusters: 1, pack: 1.3}
  - {name: multigpu50, family: multigpu50, workload: "${FEDSCHED_TRACES}/alibaba-gpu-v2023/openb_pod_list_multigpu50.csv", skip: 4000, federation: *nodes, clusters: 1, pack: 1.3}
