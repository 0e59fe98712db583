# The packing test of FGD (Weng et al., USENIX ATC 2023); see docs/methods/fgd.md.
#   FEDSCHED_TRACES=FOLDER fedsched compare experiments/suites/packing.yaml --out out/packing
name: GPU packing
policies: [random, best-fit, best-fit-gpu, fgd, least-waste]
seeds: 10
claims:
  - {figure: gpu_allocated, policy: random, in: default, published: 87.47}
  - {figure: gpu_allocated, policy: best-fit, in: default, published: 93.08, at_least: 92.08, at_most: 94.08}
  - {figure: gpu_allocated, policy: best-fit-gpu, in: default, published: 93.08, at_least: 92.08, at_most: 94.08}
  - {figure: gpu_allocated, policy: fgd, in: default, published: 95.39, at_least: 94.89, at_most: 95.89}
  - {figure: gpu_allocated, policy: fgd, in: gpuspec33, published: 94.55}
  - {figure: gpu_allocated, policy: fgd, in: multigpu50, published: 97.18}
  - {figure: gpu_allocated, policy: least-waste, in: default, at_least: 96.5}
  - {figure: gpu_allocated, policy: least-waste, against: fgd, in: default, at_least: 1}
  - {figure: gpu_allocated, policy: least-waste, against: fgd, in: gpuspec33, at_least: 1}
  - {figure: gpu_allocated, policy: least-waste, against: fgd, in: multigpu50, at_least: 1}
  - {figure: gpu_allocated, policy: least-waste, against: fgd, in: unseen, at_least: 1}
cases:
  - name: default
    family: default
    workload: &default "${FEDSCHED_TRACES}/alibaba-gpu-v2023/openb_pod_list_default.csv"
    federation: &nodes "${FEDSCHED_TRACES}/alibaba-gpu-v2023/openb_node_list_gpu_node.csv"
    clusters: 1
    pack: 1.3
  - {name: gpuspec33, family: gpuspec33, workload: "${FEDSCHED_TRACES}/alibaba-gpu-v2023/openb_pod_list_gpuspec33.csv", federation: *nodes, clusters: 1, pack: 1.3}
  - {name: multigpu50, family: multigpu50, workload: "${FEDSCHED_TRACES}/alibaba-gpu-v2023/openb_pod_list_multigpu50.csv", federation: *nodes, clusters: 1, pack: 1.3}
  # least-waste was designed on the first 4,000 pods.
  - {name: default without its first 4000 pods, family: unseen, workload: *default, skip: 4000, federation: *nodes, clusters: 1, pack: 1.3}
