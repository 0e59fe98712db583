clusters:
  - name: east
    nodes:
      - {name: node, count: 1, cpu: 1, memory: 1Gi, gpu: 0, labels: {zone: a}}
queues:
  - {name: team, weight: 2}
