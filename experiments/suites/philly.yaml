# Guarantees with lending against fixed partitions, on the whole log of Microsoft's Philly cluster.
#   FEDSCHED_TRACES=FOLDER fedsched compare experiments/suites/philly.yaml --out out/philly
#
# Each virtual cluster is a queue. Its part of the GPUs is its share of the log's GPU time, but at least its
# largest job, so that every job runs in every case. A fixed partition is a quota of that size. With lending it
# is a guarantee, and all jobs are preemptible. No job has a checkpoint, so a victim loses its whole run.
# The log uses 374 GPUs on average, and 714 in its busiest week.
name: Sharing the Philly cluster
policies: [learned, easy]
baseline: easy
seeds: 2
figures: [mean_wait, mean_delay, worst_wait, lost_instances, lost_share, within_guarantee, guarantee_kept]
claims:
  - {figure: mean_wait, policy: learned, in: [lending 768], against_in: [partitions 768], at_most: 0.5}
  - {figure: mean_delay, policy: learned, in: [lending 768], against_in: [partitions 768]}
  - {figure: guarantee_kept, policy: learned, in: [lending 768], at_least: 95}
  - {figure: mean_wait, policy: easy, in: [lending 768], against_in: [partitions 768], at_most: 0.5}
  - {figure: mean_delay, policy: easy, in: [lending 768], against_in: [partitions 768]}
  - {figure: guarantee_kept, policy: easy, in: [lending 768], at_least: 95}
  - {figure: mean_wait, policy: learned, in: [lending 512], against_in: [partitions 512], at_most: 0.5}
  - {figure: mean_delay, policy: learned, in: [lending 512], against_in: [partitions 512]}
  - {figure: guarantee_kept, policy: learned, in: [lending 512], at_least: 95}
  - {figure: mean_wait, policy: easy, in: [lending 512], against_in: [partitions 512], at_most: 0.5}
  - {figure: mean_delay, policy: easy, in: [lending 512], against_in: [partitions 512]}
  - {figure: guarantee_kept, policy: easy, in: [lending 512], at_least: 95}
cases:
  - name: partitions 768
    family: partitions 768
    workload: &log "${FEDSCHED_TRACES}/philly/philly.csv.gz"
    estimates: none
    federation:
      clusters: &gpus768
        - {name: large, nodes: [{count: 48, cpu: 24, gpu: 8}]}
        - {name: medium, nodes: [{count: 32, cpu: 24, gpu: 8}]}
        - {name: small, nodes: [{count: 16, cpu: 24, gpu: 8}]}
      queues:
        - {name: "ee9e8c", weight: 191, quota: {gpu: 191}}
        - {name: "7f04ca", weight: 123, quota: {gpu: 123}}
        - {name: "b436b2", weight: 93, quota: {gpu: 93}}
        - {name: "6214e9", weight: 72, quota: {gpu: 72}}
        - {name: "6c71a0", weight: 61, quota: {gpu: 61}}
        - {name: "2869ce", weight: 60, quota: {gpu: 60}}
        - {name: "0e4a51", weight: 58, quota: {gpu: 58}}
        - {name: "103959", weight: 32, quota: {gpu: 32}}
        - {name: "11cb48", weight: 21, quota: {gpu: 21}}
        - {name: "e13805", weight: 32, quota: {gpu: 32}}
        - {name: "ed69ec", weight: 7, quota: {gpu: 7}}
        - {name: "23dbec", weight: 8, quota: {gpu: 8}}
        - {name: "51b7ef", weight: 1, quota: {gpu: 1}}
        - {name: "795a4c", weight: 1, quota: {gpu: 1}}
        - {name: "925e2b", weight: 8, quota: {gpu: 8}}
  - name: lending 768
    family: lending 768
    workload: *log
    estimates: none
    federation:
      clusters: *gpus768
      queues:
        - {name: "ee9e8c", weight: 191, guarantee: {gpu: 191}, preemptible: true}
        - {name: "7f04ca", weight: 123, guarantee: {gpu: 123}, preemptible: true}
        - {name: "b436b2", weight: 93, guarantee: {gpu: 93}, preemptible: true}
        - {name: "6214e9", weight: 72, guarantee: {gpu: 72}, preemptible: true}
        - {name: "6c71a0", weight: 61, guarantee: {gpu: 61}, preemptible: true}
        - {name: "2869ce", weight: 60, guarantee: {gpu: 60}, preemptible: true}
        - {name: "0e4a51", weight: 58, guarantee: {gpu: 58}, preemptible: true}
        - {name: "103959", weight: 32, guarantee: {gpu: 32}, preemptible: true}
        - {name: "11cb48", weight: 21, guarantee: {gpu: 21}, preemptible: true}
        - {name: "e13805", weight: 32, guarantee: {gpu: 32}, preemptible: true}
        - {name: "ed69ec", weight: 7, guarantee: {gpu: 7}, preemptible: true}
        - {name: "23dbec", weight: 8, guarantee: {gpu: 8}, preemptible: true}
        - {name: "51b7ef", weight: 1, guarantee: {gpu: 1}, preemptible: true}
        - {name: "795a4c", weight: 1, guarantee: {gpu: 1}, preemptible: true}
        - {name: "925e2b", weight: 8, guarantee: {gpu: 8}, preemptible: true}
  - name: partitions 512
    family: partitions 512
    workload: *log
    estimates: none
    federation:
      clusters: &gpus512
        - {name: large, nodes: [{count: 32, cpu: 24, gpu: 8}]}
        - {name: medium, nodes: [{count: 20, cpu: 24, gpu: 8}]}
        - {name: small, nodes: [{count: 12, cpu: 24, gpu: 8}]}
      queues:
        - {name: "ee9e8c", weight: 128, quota: {gpu: 128}}
        - {name: "7f04ca", weight: 77, quota: {gpu: 77}}
        - {name: "b436b2", weight: 59, quota: {gpu: 59}}
        - {name: "6214e9", weight: 46, quota: {gpu: 46}}
        - {name: "6c71a0", weight: 38, quota: {gpu: 38}}
        - {name: "2869ce", weight: 38, quota: {gpu: 38}}
        - {name: "0e4a51", weight: 36, quota: {gpu: 36}}
        - {name: "103959", weight: 20, quota: {gpu: 20}}
        - {name: "11cb48", weight: 16, quota: {gpu: 16}}
        - {name: "e13805", weight: 32, quota: {gpu: 32}}
        - {name: "ed69ec", weight: 4, quota: {gpu: 4}}
        - {name: "23dbec", weight: 8, quota: {gpu: 8}}
        - {name: "51b7ef", weight: 1, quota: {gpu: 1}}
        - {name: "795a4c", weight: 1, quota: {gpu: 1}}
        - {name: "925e2b", weight: 8, quota: {gpu: 8}}
  - name: lending 512
    family: lending 512
    workload: *log
    estimates: none
    federation:
      clusters: *gpus512
      queues:
        - {name: "ee9e8c", weight: 128, guarantee: {gpu: 128}, preemptible: true}
        - {name: "7f04ca", weight: 77, guarantee: {gpu: 77}, preemptible: true}
        - {name: "b436b2", weight: 59, guarantee: {gpu: 59}, preemptible: true}
        - {name: "6214e9", weight: 46, guarantee: {gpu: 46}, preemptible: true}
        - {name: "6c71a0", weight: 38, guarantee: {gpu: 38}, preemptible: true}
        - {name: "2869ce", weight: 38, guarantee: {gpu: 38}, preemptible: true}
        - {name: "0e4a51", weight: 36, guarantee: {gpu: 36}, preemptible: true}
        - {name: "103959", weight: 20, guarantee: {gpu: 20}, preemptible: true}
        - {name: "11cb48", weight: 16, guarantee: {gpu: 16}, preemptible: true}
        - {name: "e13805", weight: 32, guarantee: {gpu: 32}, preemptible: true}
        - {name: "ed69ec", weight: 4, guarantee: {gpu: 4}, preemptible: true}
        - {name: "23dbec", weight: 8, guarantee: {gpu: 8}, preemptible: true}
        - {name: "51b7ef", weight: 1, guarantee: {gpu: 1}, preemptible: true}
        - {name: "795a4c", weight: 1, guarantee: {gpu: 1}, preemptible: true}
        - {name: "925e2b", weight: 8, guarantee: {gpu: 8}, preemptible: true}
