# The KTH SP2 log on three clusters: `learned`, trained on the first half, against EASY backfilling on the second.
#   FEDSCHED_TRACES=FOLDER fedsched compare experiments/suites/kth.yaml --out out/kth
name: Gangs from the KTH log
policies:
  [learned, easy, easy-plus, best-effort, first-fit/easy/best-fit, least-work/easy/best-fit,
   late/shortest/best-fit, least-work/shortest/best-fit]
baseline: easy
seeds: 3
figures: [mean_wait, worst_wait, bounded_slowdown]
train:
  - policy: learned
    objective: slowdown
    from_scratch: true
    episodes: 100
    episode_jobs: 700
    on:
      - name: first half
        workload: &log "${FEDSCHED_TRACES}/swf/KTH-SP2-1996.swf.gz"
        jobs: 14245
        # The log's machine had 100 processors, and these have 148.
        load_scale: 1.48
        federation: &clusters
          clusters:
            - {name: large, nodes: [{cpu: 100}]}
            - {name: medium, nodes: [{cpu: 32}]}
            - {name: small, nodes: [{cpu: 16}]}
claims:
  - {figure: bounded_slowdown, policy: learned, against: easy, at_most: 1}
  - {figure: bounded_slowdown, policy: learned, against: late/shortest/best-fit, at_most: 1}
  - {figure: mean_wait, policy: learned, against: easy, at_most: 1}
  - {figure: worst_wait, policy: learned, against: easy, at_most: 1}
cases:
  - {name: second half, family: KTH, workload: *log, skip: 14245, load_scale: 1.48, federation: *clusters}
