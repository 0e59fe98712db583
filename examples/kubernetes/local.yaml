# A local agent, in each cluster, after rbac.yaml. docs/kubernetes.md makes its Secret. Replace `image`, the cluster's name and
# the global agent's address.
apiVersion: v1
kind: ConfigMap
metadata: {name: fedsched-local, namespace: fedsched}
data:
  federation.yaml: |
    clusters:
      - {name: east, kubeconfig: in-cluster, namespace: batch}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: fedsched-local, namespace: fedsched}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 20Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fedsched-local, namespace: fedsched}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: fedsched-local}}
  template:
    metadata:
      labels: {app: fedsched-local}
    spec:
      serviceAccountName: fedsched-local
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10000
        fsGroup: 10000
        # Otherwise each start would open the agent's secrets to the group, and it would refuse them.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: keys
          image: fedsched
          command:
            - sh
            - -ec
            - |
              umask 077
              mkdir -p /data/state/keys
              for key in /keys/*.key; do cat "$key" >"/data/state/keys/$(basename "$key")"; done
          volumeMounts:
            - {name: state, mountPath: /data}
            - {name: keys, mountPath: /keys}
      containers:
        - name: agent
          image: fedsched
          args: [local, --federation=/config/federation.yaml, "--global=tcp://scheduler.example:7401", --global-key=/keys/global.pub]
          env:
            - {name: FEDSCHED_STATE, value: /data/state}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: state, mountPath: /data}
            - {name: keys, mountPath: /keys}
            - {name: config, mountPath: /config}
      volumes:
        - {name: state, persistentVolumeClaim: {claimName: fedsched-local}}
        - {name: keys, secret: {secretName: fedsched-local}}
        - {name: config, configMap: {name: fedsched-local}}
