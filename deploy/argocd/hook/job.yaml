# Add this to an app's manifests, with the app's name in place of "shop".
apiVersion: batch/v1
kind: Job
metadata:
  name: shop-gate
  namespace: hermes-check
  annotations:
    argocd.argoproj.io/hook: PreSync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation
    # Before the app's other hooks, such as a migration.
    argocd.argoproj.io/sync-wave: '-1000'
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 600
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: hermes-check-hook
      containers:
        - name: gate
          image: hermes-check:0.1.0 # built from deploy/Dockerfile
          args: [gate, --application=argocd/shop]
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
      volumes:
        - { name: tmp, emptyDir: {} }
