# HierRL (IJCNN 2022) on Alibaba's tasks; see docs/methods/hierrl.md.
#   FEDSCHED_TRACES=FOLDER fedsched compare experiments/suites/hierrl.yaml --out out/hierrl
name: HierRL against Ray and random
policies: [hierrl, ray, random, least-work/longest/best-fit, late/longest/best-fit]
baseline: ray
figures: [makespan]
axis: nodes
train:
  - {policy: hierrl, for: [fixed 52, fixed 171, fixed 292], on: itself, episodes: 40}
  - policy: hierrl
    for: [unseen 52, unseen 171, unseen 292]
    episodes: 60
    episode_jobs: 171
    on:
      - {name: 2 nodes, workload: &trace "${FEDSCHED_TRACES}/alibaba-v2017/batch_task.csv.gz", until: 40000, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true,
         federation: &n2 {clusters: [{name: a, nodes: &node [{cpu: 2, memory: 5652Mi}]}, {name: b, nodes: *node}]}}
      - {name: 3 nodes, workload: *trace, until: 40000, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true,
         federation: &n3 {clusters: [{name: a, nodes: *node}, {name: b, nodes: *node}, {name: c, nodes: *node}]}}
      - {name: 4 nodes, workload: *trace, until: 40000, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true,
         federation: &n4 {clusters: [{name: a, nodes: *node}, {name: b, nodes: *node}, {name: c, nodes: *node}, {name: d, nodes: *node}]}}
      - {name: 5 nodes, workload: *trace, until: 40000, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true,
         federation: &n5 {clusters: [{name: a, nodes: *node}, {name: b, nodes: *node}, {name: c, nodes: *node}, {name: d, nodes: *node}, {name: e, nodes: *node}]}}
claims:
  - {figure: makespan, policy: hierrl, against: ray, in: &fixed [fixed 52, fixed 171, fixed 292], published: 0.90, at_most: 0.9}
  - {figure: makespan, policy: hierrl, against: random, in: *fixed, published: 0.85, at_most: 0.85}
  - {figure: makespan, policy: hierrl, against: ray, in: &unseen [unseen 52, unseen 171, unseen 292], published: 0.95, at_most: 0.95}
  - {figure: makespan, policy: hierrl, against: random, in: *unseen, published: 0.95, at_most: 0.95}
# The fixed sets are trained on, so they come from the training part. The unseen ones come from the rest.
cases:
  - {name: fixed 52 on 2, family: fixed 52, x: 2, federation: *n2, workload: *trace, from: 10000, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: fixed 52 on 3, family: fixed 52, x: 3, federation: *n3, workload: *trace, from: 10000, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: fixed 52 on 4, family: fixed 52, x: 4, federation: *n4, workload: *trace, from: 10000, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: fixed 52 on 5, family: fixed 52, x: 5, federation: *n5, workload: *trace, from: 10000, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: fixed 171 on 2, family: fixed 171, x: 2, federation: *n2, workload: *trace, from: 20000, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: fixed 171 on 3, family: fixed 171, x: 3, federation: *n3, workload: *trace, from: 20000, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: fixed 171 on 4, family: fixed 171, x: 4, federation: *n4, workload: *trace, from: 20000, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: fixed 171 on 5, family: fixed 171, x: 5, federation: *n5, workload: *trace, from: 20000, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: fixed 292 on 2, family: fixed 292, x: 2, federation: *n2, workload: *trace, from: 30000, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: fixed 292 on 3, family: fixed 292, x: 3, federation: *n3, workload: *trace, from: 30000, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: fixed 292 on 4, family: fixed 292, x: 4, federation: *n4, workload: *trace, from: 30000, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: fixed 292 on 5, family: fixed 292, x: 5, federation: *n5, workload: *trace, from: 30000, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 52a on 2, family: unseen 52, x: 2, federation: *n2, workload: *trace, from: 40000, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 52a on 3, family: unseen 52, x: 3, federation: *n3, workload: *trace, from: 40000, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 52a on 4, family: unseen 52, x: 4, federation: *n4, workload: *trace, from: 40000, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 52a on 5, family: unseen 52, x: 5, federation: *n5, workload: *trace, from: 40000, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 52b on 2, family: unseen 52, x: 2, federation: *n2, workload: *trace, from: 41500, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 52b on 3, family: unseen 52, x: 3, federation: *n3, workload: *trace, from: 41500, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 52b on 4, family: unseen 52, x: 4, federation: *n4, workload: *trace, from: 41500, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 52b on 5, family: unseen 52, x: 5, federation: *n5, workload: *trace, from: 41500, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 52c on 2, family: unseen 52, x: 2, federation: *n2, workload: *trace, from: 43000, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 52c on 3, family: unseen 52, x: 3, federation: *n3, workload: *trace, from: 43000, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 52c on 4, family: unseen 52, x: 4, federation: *n4, workload: *trace, from: 43000, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 52c on 5, family: unseen 52, x: 5, federation: *n5, workload: *trace, from: 43000, jobs: 52, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 171a on 2, family: unseen 171, x: 2, federation: *n2, workload: *trace, from: 44500, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 171a on 3, family: unseen 171, x: 3, federation: *n3, workload: *trace, from: 44500, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 171a on 4, family: unseen 171, x: 4, federation: *n4, workload: *trace, from: 44500, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 171a on 5, family: unseen 171, x: 5, federation: *n5, workload: *trace, from: 44500, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 171b on 2, family: unseen 171, x: 2, federation: *n2, workload: *trace, from: 46000, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 171b on 3, family: unseen 171, x: 3, federation: *n3, workload: *trace, from: 46000, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 171b on 4, family: unseen 171, x: 4, federation: *n4, workload: *trace, from: 46000, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 171b on 5, family: unseen 171, x: 5, federation: *n5, workload: *trace, from: 46000, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 171c on 2, family: unseen 171, x: 2, federation: *n2, workload: *trace, from: 47500, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 171c on 3, family: unseen 171, x: 3, federation: *n3, workload: *trace, from: 47500, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 171c on 4, family: unseen 171, x: 4, federation: *n4, workload: *trace, from: 47500, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 171c on 5, family: unseen 171, x: 5, federation: *n5, workload: *trace, from: 47500, jobs: 171, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 292a on 2, family: unseen 292, x: 2, federation: *n2, workload: *trace, from: 49000, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 292a on 3, family: unseen 292, x: 3, federation: *n3, workload: *trace, from: 49000, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 292a on 4, family: unseen 292, x: 4, federation: *n4, workload: *trace, from: 49000, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 292a on 5, family: unseen 292, x: 5, federation: *n5, workload: *trace, from: 49000, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 292b on 2, family: unseen 292, x: 2, federation: *n2, workload: *trace, from: 50500, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 292b on 3, family: unseen 292, x: 3, federation: *n3, workload: *trace, from: 50500, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 292b on 4, family: unseen 292, x: 4, federation: *n4, workload: *trace, from: 50500, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 292b on 5, family: unseen 292, x: 5, federation: *n5, workload: *trace, from: 50500, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 292c on 2, family: unseen 292, x: 2, federation: *n2, workload: *trace, from: 52000, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 292c on 3, family: unseen 292, x: 3, federation: *n3, workload: *trace, from: 52000, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 292c on 4, family: unseen 292, x: 4, federation: *n4, workload: *trace, from: 52000, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
  - {name: unseen 292c on 5, family: unseen 292, x: 5, federation: *n5, workload: *trace, from: 52000, jobs: 292, as_tasks: true, max_cpu: 2, max_memory: 5652Mi, at_once: true}
