clusters:
  - name: east
    nodes:
      - {name: general, count: 3, cpu: 16, memory: 64Gi}
  - name: west
    nodes:
      - {name: general, count: 1, cpu: 16, memory: 64Gi}
      - {name: gpu, count: 1, cpu: 32, memory: 128Gi, gpu: 4}
