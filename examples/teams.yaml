queues:
  - {name: research, weight: 2}
  - {name: reports}
  - {name: guests, quota: {cpu: 8}}
clusters:
  - name: east
    nodes:
      - {count: 3, cpu: 16, memory: 64Gi}
  - name: west
    nodes:
      - {name: gpu, count: 2, cpu: 16, memory: 64Gi, gpu: 2, labels: {gpu_model: T4}}
