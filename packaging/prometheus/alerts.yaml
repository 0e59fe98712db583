# Alert rules for Prometheus. They expect the global agent to be scraped under the job name `fedsched`.
groups:
  - name: fedsched
    rules:
      - alert: FedschedGlobalAgentDown
        expr: up{job="fedsched"} == 0 or absent(up{job="fedsched"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The global agent cannot be scraped. If it is down, no job can be submitted or dispatched.

      - alert: FedschedStoreNotWritable
        expr: fedsched_store_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The job store cannot be written, so all changes are refused. Free some space on its disk.

      - alert: FedschedClusterSilent
        expr: fedsched_cluster_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Cluster {{ $labels.cluster }} is silent. Start its agent, or evict and remove it.

      - alert: FedschedQueueStalled
        expr: fedsched_jobs{state="queued"} > 0 and ignoring (state) fedsched_jobs{state="running"} == 0
          unless ignoring (state) sum without (state) (increase(fedsched_jobs_ended_total{state!="cancelled"}[10m])) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Queue {{ $labels.queue }} has had jobs waiting, and none running, for an hour. See `fedsched explain`.

      - alert: FedschedLongWaits
        expr: histogram_quantile(0.9, sum by (queue, le) (rate(fedsched_job_wait_seconds_bucket[1h]))) > 14400
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Over a tenth of the jobs that start in queue {{ $labels.queue }} have waited more than four hours.

      - alert: FedschedMuchWorkLost
        expr: sum by (cluster) (increase(fedsched_lost_core_seconds_total[6h]))
          > sum by (cluster) (increase(fedsched_core_seconds_total[6h])) / 4 + 3600
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Over a quarter of the work in cluster {{ $labels.cluster }} fails or is stopped.

      - alert: FedschedModelFailed
        expr: fedsched_policy_fell_back == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The model of policy {{ $labels.policy }} has failed, so a heuristic decides. Load a good one with `fedsched reload`.
