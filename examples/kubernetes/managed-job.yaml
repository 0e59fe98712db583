# With a hub, `kubectl apply` submits this.
apiVersion: batch/v1
kind: Job
metadata:
  name: sweep
  namespace: batch
  annotations: {fedsched/estimate: 10m}
spec:
  managedBy: fedsched/scheduler
  completions: 4
  parallelism: 4
  completionMode: Indexed
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.36
          command: [sh, -c, 'echo "trial $JOB_COMPLETION_INDEX ran in $FEDSCHED_CLUSTER"']
          resources: {requests: {cpu: 500m}}
