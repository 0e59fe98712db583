# For `promtool test rules`: each alert fires in its trouble, and for no healthy neighbour.
rule_files: [../../packaging/prometheus/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a federation in every kind of trouble
    interval: 1m
    input_series:
      - {series: 'up{job="fedsched"}', values: 1x100 0x20}
      - {series: fedsched_store_writable, values: 1x100 0x20}
      - {series: 'fedsched_policy_fell_back{policy="learned"}', values: 0x100 1x20}
      - {series: 'fedsched_cluster_up{cluster="bad"}', values: 1x100 0x20}
      - {series: 'fedsched_cluster_up{cluster="good"}', values: 1x117 0x3}
      - {series: 'fedsched_jobs{queue="bad", state="queued"}', values: 5x120}
      - {series: 'fedsched_jobs{queue="bad", state="running"}', values: 1x40 0x80}
      - {series: 'fedsched_jobs{queue="good", state="queued"}', values: 5x120}
      - {series: 'fedsched_jobs{queue="good", state="running"}', values: 1x120}
      - {series: 'fedsched_jobs{queue="quick", state="queued"}', values: 5x120}
      - {series: 'fedsched_jobs{queue="quick", state="running"}', values: 0x120}
      - {series: 'fedsched_jobs_ended_total{queue="quick", state="succeeded"}', values: 0+1x120}
      - {series: 'fedsched_job_wait_seconds_bucket{queue="bad", le="14400"}', values: 0+10x40 408+8x80}
      - {series: 'fedsched_job_wait_seconds_bucket{queue="bad", le="43200"}', values: 0+10x120}
      - {series: 'fedsched_job_wait_seconds_bucket{queue="bad", le="+Inf"}', values: 0+10x120}
      - {series: 'fedsched_job_wait_seconds_bucket{queue="good", le="14400"}', values: 0+19x120}
      - {series: 'fedsched_job_wait_seconds_bucket{queue="good", le="43200"}', values: 0+20x120}
      - {series: 'fedsched_job_wait_seconds_bucket{queue="good", le="+Inf"}', values: 0+20x120}
      - {series: 'fedsched_core_seconds_total{cluster="bad"}', values: 0+1000x120}
      - {series: 'fedsched_lost_core_seconds_total{cluster="bad"}', values: 0x30 900+900x90}
      - {series: 'fedsched_core_seconds_total{cluster="good"}', values: 0+1000x120}
      - {series: 'fedsched_lost_core_seconds_total{cluster="good"}', values: 0+200x120}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples: []
      - expr: count by (alertname, cluster, queue) (ALERTS{alertstate="firing"})
        eval_time: 120m
        exp_samples:
          - {labels: '{alertname="FedschedGlobalAgentDown"}', value: 1}
          - {labels: '{alertname="FedschedStoreNotWritable"}', value: 1}
          - {labels: '{alertname="FedschedModelFailed"}', value: 1}
          - {labels: '{alertname="FedschedClusterSilent", cluster="bad"}', value: 1}
          - {labels: '{alertname="FedschedQueueStalled", queue="bad"}', value: 1}
          - {labels: '{alertname="FedschedLongWaits", queue="bad"}', value: 1}
          - {labels: '{alertname="FedschedMuchWorkLost", cluster="bad"}', value: 1}

  - name: an agent that is not scraped at all
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{alertname="FedschedGlobalAgentDown"}', value: 1}]
