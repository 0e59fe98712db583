preemption: {grace_period: 30s, min_run_time: 30s, max_preemptions: 3}
strict_queues: true
queues:
  - {name: research, guarantee: {gpu: 8}, preemptible: true}
  - {name: product, guarantee: {gpu: 8}}
clusters:
  - {name: east, nodes: [{count: 2, cpu: 32, memory: 128Gi, gpu: 4}]}
  - {name: west, nodes: [{count: 2, cpu: 32, memory: 128Gi, gpu: 4}]}
