# The Q-learning controller over Alibaba's 2017 trace; see docs/methods/controller.md.
#   FEDSCHED_TRACES=FOLDER fedsched compare experiments/suites/controller.yaml --out out/controller
name: The Q-learning controller against always-on and hand-written autoscalers
policies:
  - &always-on least-load/shortest/best-fit
  - least-load/shortest/best-fit+cluster-autoscaler
  - least-load/shortest/best-fit+threshold
  - least-load/shortest/best-fit+q-mask
  - &learned least-load/shortest/best-fit+q-learning
figures: [energy_kwh, mean_jct, mean_wait, nodes_woken, jobs_migrated, lost_work]
train:
  - policy: *learned
    episodes: 1500
    episode_jobs: 400
    on:
      - name: training part
        workload: &trace "${FEDSCHED_TRACES}/alibaba-v2017/batch_task.csv.gz"
        until: 40000
        max_instances: 2000
        every: 3
        federation: &federation
          clusters:
            - {name: a, nodes: &nodes [{count: 40, cpu: 64, memory: 256Gi, idle_watts: 192, busy_watts: 384, boot_delay: 2m}]}
            - {name: b, nodes: *nodes}
            - {name: c, nodes: *nodes}
            - {name: d, nodes: *nodes}
claims:
  - {figure: energy_kwh, policy: *learned, against: *always-on, in: unseen part, at_most: 0.8}
  - {figure: mean_jct, policy: *learned, against: *always-on, in: unseen part, at_most: 1.05}
cases:
  - {name: unseen part, family: unseen part, workload: *trace, from: 40000, max_instances: 2000, every: 3, federation: *federation}
