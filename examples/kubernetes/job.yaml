apiVersion: batch/v1
kind: Job
metadata:
  name: shards
spec:
  completions: 4
  parallelism: 2
  completionMode: Indexed
  backoffLimit: 1
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.36
          command: [sh, -c, 'echo "shard $JOB_COMPLETION_INDEX ran in $FEDSCHED_CLUSTER"']
          resources:
            requests: {cpu: 500m, memory: 64Mi}
