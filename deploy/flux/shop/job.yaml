apiVersion: batch/v1
kind: Job
metadata:
  name: shop-gate
  namespace: flux-system
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 600
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: hermes-check-gate
      containers:
        - name: gate
          image: hermes-check:0.1.0 # built from deploy/Dockerfile
          args: [gate, --kustomization=flux-system/shop, --stamp=/stamp]
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 2Gi }
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: stamp, mountPath: /stamp, readOnly: true }
      volumes:
        - { name: tmp, emptyDir: {} }
        - { name: stamp, configMap: { name: shop-stamp } }
