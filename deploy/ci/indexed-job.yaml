# A fleet's upgrade plan, in shards. Set the image, the ConfigMap and a storage class that many nodes can mount.
apiVersion: v1
kind: ConfigMap
metadata:
  name: hermes-check-fleet
data:
  REPOSITORY: https://git.example.com/platform/fleet.git
  # A commit, so that every shard sees the same files.
  COMMIT: '0000000000000000000000000000000000000000'
  # The same as `completions` below.
  SHARDS: '4'
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: hermes-check-reports
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hermes-check-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  activeDeadlineSeconds: 3600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: audit
          image: registry.example.com/hermes-check:0.1.0
          command: [sh, -ec]
          args:
            - |
              HOME=$(mktemp -d)
              export HOME
              git init --quiet "$HOME/repo"
              cd "$HOME/repo"
              git fetch --quiet --depth=1 "$REPOSITORY" "$COMMIT"
              git checkout --quiet FETCH_HEAD
              # The merge gives the verdict, so a shard fails only when it has no report.
              hermes-check audit --to minor --show-diff --shard "$JOB_COMPLETION_INDEX/$SHARDS" -o json="$HOME/report" || test -s "$HOME/report"
              mkdir -p "$REPORTS/$COMMIT"
              cp "$HOME/report" "$REPORTS/$COMMIT/$JOB_COMPLETION_INDEX.part"
              mv "$REPORTS/$COMMIT/$JOB_COMPLETION_INDEX.part" "$REPORTS/$COMMIT/$JOB_COMPLETION_INDEX.json"
          env: [{ name: REPORTS, value: /reports }]
          envFrom: [{ configMapRef: { name: hermes-check-fleet } }]
          resources:
            requests: { cpu: '1', memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: reports, mountPath: /reports }]
      volumes:
        - name: reports
          persistentVolumeClaim: { claimName: hermes-check-reports }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hermes-check-merge
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 3900
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: merge
          image: registry.example.com/hermes-check:0.1.0
          command: [sh, -ec]
          args:
            - |
              mkdir -p "$REPORTS/$COMMIT"
              cd "$REPORTS/$COMMIT"
              until [ "$(find . -name '*.json' | wc -l)" -ge "$SHARDS" ]; do sleep 5; done
              # The next run on this commit must wait for shards of its own.
              trap 'rm ./*.json' EXIT
              hermes-check merge ./*.json -o html=report.html
          env: [{ name: REPORTS, value: /reports }]
          envFrom: [{ configMapRef: { name: hermes-check-fleet } }]
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: reports, mountPath: /reports }]
      volumes:
        - name: reports
          persistentVolumeClaim: { claimName: hermes-check-reports }
