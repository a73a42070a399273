# Changes of the sort that a chart's next version makes. What becomes of each is left to the server to say.
# An edit is `[change]`, or `[what the old version has, change]`. Each maps dotted paths to values, and REMOVED takes a
# field out. `pod` stands for spec.template.spec, `app` for its first container, and `claim` for the first claim template.
object:
  apiVersion: apps/v1
  kind: Deployment
  spec:
    selector: { matchLabels: { app: shop } }
    template:
      metadata: { labels: { app: shop, tier: web } }
      spec: { containers: [{ name: app, image: 'shop:1', ports: [{ name: http, containerPort: 80 }] }] }
# prettier-ignore
edits:
  the selector loses a label: [{ spec.selector.matchLabels.tier: web }, { spec.selector.matchLabels.tier: REMOVED }]
  the selector becomes an equal expression: [{ spec.selector: { matchExpressions: [{ key: app, operator: In, values: [shop] }] } }]
  the selector gains empty expressions: [{ spec.selector.matchExpressions: [] }]
  the selector's values are reordered: [{ spec.selector.matchExpressions: [{ key: tier, operator: In, values: [web, api] }] }, { spec.selector.matchExpressions.0.values: [api, web] }]
  the selector is dropped: [{ spec.selector: REMOVED }]
  Recreate with a null rollingUpdate: [{ spec.strategy: { type: Recreate, rollingUpdate: null } }]
  Recreate with an empty rollingUpdate: [{ spec.strategy: { type: Recreate, rollingUpdate: {} } }]
  Recreate after a spelt-out type: [{ spec.strategy: { type: RollingUpdate } }, { spec.strategy.type: Recreate }]
  Recreate after half a rollingUpdate: [{ spec.strategy: { rollingUpdate: { maxUnavailable: 0 } } }, { spec.strategy: { type: Recreate } }]
  Recreate after a whole rollingUpdate: [{ spec.strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } }, { spec.strategy: { type: Recreate } }]
  Recreate and null after a whole rollingUpdate: [{ spec.strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } }, { spec.strategy: { type: Recreate, rollingUpdate: null } }]
  Recreate after an empty strategy: [{ spec.strategy: {} }, { spec.strategy: { type: Recreate } }]
  Recreate after an empty rollingUpdate: [{ spec.strategy: { type: RollingUpdate, rollingUpdate: {} } }, { spec.strategy: { type: Recreate } }]
  back from Recreate: [{ spec.strategy: { type: Recreate } }, { spec.strategy: { rollingUpdate: { maxSurge: 1 } } }]
  no surge and none unavailable: [{ spec.strategy: { rollingUpdate: { maxSurge: 0%, maxUnavailable: 0 } } }]
  a quoted maxSurge: [{ spec.strategy: { rollingUpdate: { maxSurge: '1' } } }]
  minReadySeconds reaches the default deadline: [{ spec.minReadySeconds: 600 }]
  the StatefulSet's word for strategy: [{ spec.updateStrategy: { type: RollingUpdate } }]
  null replicas: [{ spec.replicas: 2 }, { spec.replicas: null }]
  a probe changes its handler: [{ app.livenessProbe: { httpGet: { port: http } } }, { app.livenessProbe: { grpc: { port: 80 } } }]
  a probe nulls its old handler: [{ app.livenessProbe: { httpGet: { port: http } } }, { app.livenessProbe: { httpGet: null, tcpSocket: { port: 80 } } }]
  a probe empties its old handler: [{ app.livenessProbe: { httpGet: { port: http } } }, { app.livenessProbe: { httpGet: {}, tcpSocket: { port: 80 } } }]
  a probe gets two handlers: [{ app.readinessProbe: { httpGet: { port: http }, exec: { command: [ready] } } }]
  a probe keeps its enabled flag: [{ app.readinessProbe: { enabled: true, httpGet: { port: http } } }]
  a probe is emptied: [{ app.livenessProbe: { httpGet: { port: http } } }, { app.livenessProbe: {} }]
  a probe is nulled: [{ app.livenessProbe: { httpGet: { port: http } } }, { app.livenessProbe: null }]
  a probe has a quoted port: [{ app.startupProbe: { httpGet: { port: '8080' } } }]
  a probe names a port that is not there: [{ app.startupProbe: { httpGet: { port: admin } } }]
  a liveness probe needs two successes: [{ app.livenessProbe: { tcpSocket: { port: 80 }, successThreshold: 2 } }]
  a hook sleeps past the grace period: [{ app.lifecycle: { preStop: { sleep: { seconds: 45 } } } }]
  a hook moves from exec to sleep: [{ app.lifecycle: { preStop: { exec: { command: [sleep, '5'] } } } }, { app.lifecycle.preStop: { sleep: { seconds: 5 } } }]
  a variable moves to a Secret: [{ app.env: [{ name: TOKEN, value: a }] }, { app.env.0: { name: TOKEN, valueFrom: { secretKeyRef: { name: shop, key: token } } } }]
  a variable moves from a field to a value: [{ app.env: [{ name: IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }] }, { app.env.0: { name: IP, value: '::' } }]
  a variable has a value and a source: [{ app.env: [{ name: IP, value: a, valueFrom: { fieldRef: { fieldPath: status.podIP } } }] }]
  a variable has an empty value and a source: [{ app.env: [{ name: IP, value: '', valueFrom: { fieldRef: { fieldPath: status.podIP } } }] }]
  a variable is a boolean: [{ app.env: [{ name: DEBUG, value: true }] }]
  a variable is null: [{ app.env: [{ name: DEBUG, value: a }] }, { app.env.0.value: null }]
  a variable is repeated: [{ app.env: [{ name: A, value: a }] }, { app.env.1: { name: A, value: b } }]
  a variable is repeated with a source: [{ app.env: [{ name: A, value: a }] }, { app.env.1: { name: A, valueFrom: { secretKeyRef: { name: shop, key: a } } } }]
  variables are a map: [{ app.env: { DEBUG: a } }]
  variables are an empty map: [{ app.env: {} }]
  a variable reads a Secret with no name: [{ app.env: [{ name: A, valueFrom: { secretKeyRef: { name: null, key: a } } }] }]
  a variable reads its limit in gibibytes: [{ app.env: [{ name: A, valueFrom: { resourceFieldRef: { resource: limits.memory, divisor: 1Gi } } }] }]
  a variable reads its limit with divisor 0: [{ app.env: [{ name: A, valueFrom: { resourceFieldRef: { resource: limits.cpu, divisor: '0' } } }] }]
  a request passes its limit: [{ app.resources: { limits: { memory: 1G } } }, { app.resources.requests: { memory: 1Gi } }]
  a request equals its limit in another spelling: [{ app.resources: { requests: { cpu: 0.5, memory: 1024Mi }, limits: { cpu: 500m, memory: 1Gi } } }]
  a limit is nulled: [{ app.resources: { requests: { cpu: 1 }, limits: { cpu: 2, memory: 1Gi } } }, { app.resources.limits.cpu: null }]
  a null limit is added: [{ app.resources: { requests: { cpu: 1 } } }, { app.resources.limits: { cpu: null } }]
  a limit is an empty string: [{ app.resources: { limits: { cpu: '' } } }]
  memory in MB: [{ app.resources: { limits: { memory: 512MB } } }]
  huge pages alone: [{ app.resources: { limits: { hugepages-2Mi: 64Mi } } }]
  huge pages of an odd amount: [{ app.resources: { limits: { hugepages-2Mi: 3Mi, memory: 1Gi } } }]
  huge pages beside memory: [{ app.resources: { requests: { memory: 1Gi }, limits: { hugepages-2Mi: 64Mi } } }]
  a port's name is too long: [{ app.ports.0.name: http-metrics-admin }]
  a port changes its number: [{ app.ports.0.containerPort: 8080 }]
  a port is quoted: [{ app.ports.0.containerPort: '80' }]
  a port gets a UDP twin of one name: [{ app.ports.1: { name: http, containerPort: 80, protocol: UDP } }]
  a protocol in lower case: [{ app.ports.0.protocol: tcp }]
  a protocol becomes null: [{ app.ports.0.protocol: null }]
  a protocol was always null: [{ app.ports.0.protocol: null }, { app.image: 'shop:2' }]
  a sidecar repeats a port's name: [{ pod.containers.1: { name: proxy, image: proxy, ports: [{ name: http, containerPort: 81 }] } }]
  a port moves on the host's network: [{ pod.hostNetwork: true }, { app.ports.0.containerPort: 8080 }]
  a volume changes its source: [{ pod.volumes: [{ name: data, configMap: { name: shop } }] }, { pod.volumes.0: { name: data, secret: { secretName: shop } } }]
  a volume with no source gets a claim: [{ pod.volumes: [{ name: data }] }, { pod.volumes.0.persistentVolumeClaim: { claimName: shop } }]
  a volume with a null emptyDir gets a claim: [{ pod.volumes: [{ name: data, emptyDir: null }] }, { pod.volumes.0: { name: data, persistentVolumeClaim: { claimName: shop } } }]
  a volume has two sources: [{ pod.volumes: [{ name: data, emptyDir: {}, persistentVolumeClaim: { claimName: shop } }] }]
  a volume is repeated: [{ pod.volumes: [{ name: tmp, emptyDir: {} }] }, { pod.volumes.1: { name: tmp, emptyDir: {} } }]
  a volume is renamed and its mount is not: [{ pod.volumes: [{ name: tmp, emptyDir: {} }], app.volumeMounts: [{ name: tmp, mountPath: /tmp }] }, { pod.volumes.0.name: scratch }]
  two mounts share a path: [{ pod.volumes: [{ name: a, emptyDir: {} }, { name: b, emptyDir: {} }], app.volumeMounts: [{ name: a, mountPath: /tmp }] }, { app.volumeMounts.1: { name: b, mountPath: /tmp } }]
  a volume's name has a dot: [{ pod.volumes: [{ name: tls.crt, secret: { secretName: shop } }] }]
  a file mode in decimal: [{ pod.volumes: [{ name: a, secret: { secretName: shop, defaultMode: 755 } }] }]
  a device is an emptyDir: [{ pod.volumes: [{ name: a, emptyDir: {} }], app.volumeDevices: [{ name: a, devicePath: /dev/a }] }]
  a device is a claim: [{ pod.volumes: [{ name: a, persistentVolumeClaim: { claimName: a } }], app.volumeDevices: [{ name: a, devicePath: /dev/a }] }]
  a device is mounted too: [{ pod.volumes: [{ name: a, persistentVolumeClaim: { claimName: a } }], app.volumeDevices: [{ name: a, devicePath: /dev/a }], app.volumeMounts: [{ name: a, mountPath: /a }] }]
  a token at an absolute path: [{ pod.volumes: [{ name: a, projected: { sources: [{ serviceAccountToken: { path: /token } }] } }] }]
  pull secrets are strings: [{ pod.imagePullSecrets: [shop] }]
  a pull secret is repeated: [{ pod.imagePullSecrets: [{ name: shop }, { name: shop }] }]
  a pull secret has no name: [{ pod.imagePullSecrets: [{ name: null }] }]
  a pull secret is empty: [{ pod.imagePullSecrets: [{}] }]
  a pull secret has an empty name: [{ pod.imagePullSecrets: [{ name: '' }] }]
  a pull secret with an empty name gets one: [{ pod.imagePullSecrets: [{ name: '' }] }, { pod.imagePullSecrets.0.name: shop }]
  two aliases share an address: [{ pod.hostAliases: [{ ip: 192.0.2.1, hostnames: [a] }, { ip: 192.0.2.1, hostnames: [b] }] }]
  a pod's context has a container's field: [{ pod.securityContext: { fsGroup: 1, readOnlyRootFilesystem: true } }]
  a privileged container may not escalate: [{ app.securityContext: { privileged: true, allowPrivilegeEscalation: false } }]
  a network sysctl on the host's network: [{ pod.hostNetwork: true, pod.securityContext: { sysctls: [{ name: net.core.somaxconn, value: '1024' }] } }]
  an IPC sysctl with the host's IPC: [{ pod.hostIPC: true, pod.securityContext: { sysctls: [{ name: kernel.shm_rmid_forced, value: '1' }] } }]
  a network sysctl on the pod's network: [{ pod.securityContext: { sysctls: [{ name: net.core.somaxconn, value: '1024' }] } }]
  a container is renamed and its AppArmor annotation is not: [{ spec.template.metadata.annotations: { container.apparmor.security.beta.kubernetes.io/app: runtime/default } }, { app.name: shop }]
  an AppArmor annotation in the field's spelling: [{ spec.template.metadata.annotations: { container.apparmor.security.beta.kubernetes.io/app: Unconfined } }]
  an AppArmor field against its annotation: [{ spec.template.metadata.annotations: { container.apparmor.security.beta.kubernetes.io/app: unconfined } }, { app.securityContext: { appArmorProfile: { type: RuntimeDefault } } }]
  an AppArmor field beside its annotation: [{ spec.template.metadata.annotations: { container.apparmor.security.beta.kubernetes.io/app: localhost/shop } }, { app.securityContext: { appArmorProfile: { type: Localhost, localhostProfile: shop } } }]
  the pod's AppArmor field against an annotation: [{ spec.template.metadata.annotations: { container.apparmor.security.beta.kubernetes.io/app: unconfined } }, { pod.securityContext: { appArmorProfile: { type: RuntimeDefault } } }]
  a seccomp field beside its annotation: [{ spec.template.metadata.annotations: { seccomp.security.alpha.kubernetes.io/pod: docker/default } }, { pod.securityContext: { seccompProfile: { type: RuntimeDefault } } }]
  a container's seccomp field against the pod's annotation: [{ spec.template.metadata.annotations: { seccomp.security.alpha.kubernetes.io/pod: unconfined } }, { app.securityContext: { seccompProfile: { type: RuntimeDefault } } }]
  a negative deletion cost: [{ spec.template.metadata.annotations: { controller.kubernetes.io/pod-deletion-cost: '-10' } }]
  a seccomp annotation in the field's spelling: [{ spec.template.metadata.annotations: { seccomp.security.alpha.kubernetes.io/pod: RuntimeDefault } }]
  a seccomp field against its annotation: [{ spec.template.metadata.annotations: { seccomp.security.alpha.kubernetes.io/pod: unconfined } }, { pod.securityContext: { seccompProfile: { type: RuntimeDefault } } }]
  a deletion cost in words: [{ spec.template.metadata.annotations: { controller.kubernetes.io/pod-deletion-cost: high } }]
  a pod's annotation is a number: [{ spec.template.metadata.annotations: { port: 9090 } }]
  a pod's label is a digest: [{ spec.template.metadata.labels.version: 'sha256:abc' }]
  a pod's label is null: [{ spec.template.metadata.labels.version: null }]
  a node selector is a boolean: [{ pod.nodeSelector: { spot: true } }]
  tolerations are an empty map: [{ pod.tolerations: {} }]
  an affinity is an empty list: [{ pod.affinity: [] }]
  a toleration has Exists and a value: [{ pod.tolerations: [{ key: spot, operator: Exists, value: 'true' }] }]
  a spread matches a key that its selector has: [{ pod.topologySpreadConstraints: [{ maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [app], labelSelector: { matchLabels: { app: shop } } }] }]
  an affinity matches and mismatches one key: [{ pod.affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: zone, labelSelector: {}, matchLabelKeys: [app], mismatchLabelKeys: [app] }] } } }]
  a spread matches another key: [{ pod.topologySpreadConstraints: [{ maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [pod-template-hash], labelSelector: { matchLabels: { app: shop } } }] }]
  a spread is repeated: [{ pod.topologySpreadConstraints: [{ maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule }] }, { pod.topologySpreadConstraints.1: { maxSkew: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule } }]
  a spread gets a softer twin: [{ pod.topologySpreadConstraints: [{ maxSkew: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule }] }, { pod.topologySpreadConstraints.1: { maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway } }]
  an empty node affinity: [{ pod.affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: {} } } }]
  null affinities: [{ pod.affinity: { nodeAffinity: null, podAffinity: null, podAntiAffinity: {} } }]
  a variable is a null entry: [{ app.env: [null] }]
  a variable's name starts with a digit: [{ app.env: [{ name: 2FA, value: a }] }]
  a source of variables has no name: [{ app.envFrom: [{ secretRef: { name: '' } }] }]
  a seccomp profile leaves Localhost: [{ pod.securityContext: { seccompProfile: { type: Localhost, localhostProfile: shop.json } } }, { pod.securityContext.seccompProfile: { type: RuntimeDefault } }]
  a user is quoted: [{ app.securityContext: { runAsUser: '1000' } }]
  a capability is a string: [{ app.securityContext: { capabilities: { drop: ALL } } }]
  an emptyDir has an empty limit: [{ pod.volumes: [{ name: a, emptyDir: { medium: '', sizeLimit: '' } }] }]
  a mount has an empty subPath: [{ pod.volumes: [{ name: a, emptyDir: {} }], app.volumeMounts: [{ name: a, mountPath: /a, subPath: '' }] }]
  a mount has an absolute subPath: [{ pod.volumes: [{ name: a, emptyDir: {} }], app.volumeMounts: [{ name: a, mountPath: /a, subPath: /a }] }]
  a host port is null: [{ app.ports.0.hostPort: null }]
  a deadline: [{ pod.activeDeadlineSeconds: 60 }]
  an init container is never to restart: [{ pod.initContainers: [{ name: prepare, image: shop, restartPolicy: Never }] }]
  a container becomes a native sidecar: [{ pod.containers.1: { name: proxy, image: proxy } }, { pod.containers: [{ name: app, image: 'shop:1' }], pod.initContainers: [{ name: proxy, image: proxy, restartPolicy: Always, startupProbe: { tcpSocket: { port: 81 } } }] }]
  an init container takes the main one's name: [{ pod.initContainers: [{ name: app, image: shop }] }]
  an argument is a number: [{ app.args: [--port, 80] }]
  an image loses its tag: [{ app.image: 'shop:' }]
  an empty pull policy: [{ app.imagePullPolicy: '' }]
  an empty priority class and account: [{ pod.priorityClassName: '', pod.serviceAccountName: '' }]
  an empty runtime class: [{ pod.runtimeClassName: '' }]
  no DNS and no servers: [{ pod.dnsPolicy: None }]
  a DNS option is a number: [{ pod.dnsConfig: { options: [{ name: ndots, value: 2 }] } }]
---
object:
  apiVersion: apps/v1
  kind: StatefulSet
  spec:
    serviceName: shop
    selector: { matchLabels: { app: shop } }
    template:
      metadata: { labels: { app: shop } }
      spec: { containers: [{ name: app, image: 'shop:1', volumeMounts: [{ name: data, mountPath: /data }] }] }
    volumeClaimTemplates:
      - metadata: { name: data }
        spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
# prettier-ignore
edits:
  the Service is renamed: [{ spec.serviceName: shop-headless }]
  the pods become parallel: [{ spec.podManagementPolicy: Parallel }]
  an empty pod management policy: [{ spec.podManagementPolicy: '' }]
  a shorter history: [{ spec.revisionHistoryLimit: 3 }]
  the default history: [{ spec.revisionHistoryLimit: 10 }]
  a retention policy: [{ spec.persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete } }]
  OnDelete after the default: [{ spec.updateStrategy: { type: OnDelete } }]
  OnDelete after a spelt-out type: [{ spec.updateStrategy: { type: RollingUpdate } }, { spec.updateStrategy.type: OnDelete }]
  OnDelete with a null rollingUpdate: [{ spec.updateStrategy: { type: OnDelete, rollingUpdate: null } }]
  OnDelete after an empty rollingUpdate: [{ spec.updateStrategy: { type: RollingUpdate, rollingUpdate: {} } }, { spec.updateStrategy: { type: OnDelete } }]
  the claim grows: [{ claim.spec.resources.requests.storage: 2Gi }]
  the claim's size in mebibytes: [{ claim.spec.resources.requests.storage: 1024Mi }]
  the claim's size in decimal: [{ claim.spec.resources.requests.storage: 1G }]
  the claim's defaults are spelt out: [{ claim.spec.volumeMode: Filesystem, claim.metadata.creationTimestamp: null, claim.status: { phase: Pending } }]
  the claim has an empty status: [{ claim.status: {} }]
  the claim has a null class: [{ claim.spec.storageClassName: null, claim.metadata.labels: null }]
  the claim loses its kind: [{ claim.apiVersion: v1, claim.kind: PersistentVolumeClaim }, { claim.apiVersion: REMOVED, claim.kind: REMOVED }]
  the claim gets a namespace: [{ claim.metadata.namespace: team }]
  the claim gets an empty selector: [{ claim.spec.selector: {} }]
  the claim's modes are reordered: [{ claim.spec.accessModes: [ReadWriteOnce, ReadOnlyMany] }, { claim.spec.accessModes: [ReadOnlyMany, ReadWriteOnce] }]
  a second claim: [{ spec.volumeClaimTemplates.1: { metadata: { name: logs }, spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } } } }]
  a volume has the claim's name: [{ pod.volumes: [{ name: data, emptyDir: {} }] }]
  a mount has no volume: [{ app.volumeMounts.1: { name: logs, mountPath: /logs } }]
  a claim becomes a device: [{ app.volumeMounts: REMOVED, app.volumeDevices: [{ name: data, devicePath: /dev/data }] }]
  a variable is a number: [{ app.env: [{ name: PORT, value: 80 }] }]
  a seccomp field against its annotation: [{ spec.template.metadata.annotations: { seccomp.security.alpha.kubernetes.io/pod: unconfined } }, { pod.securityContext: { seccompProfile: { type: RuntimeDefault } } }]
  its claims become an empty list: [{ spec.volumeClaimTemplates: REMOVED, app.volumeMounts: REMOVED }, { spec.volumeClaimTemplates: [] }]
  the Deployment's word for strategy: [{ spec.strategy: { type: Recreate } }]
  some may be unavailable: [{ spec.updateStrategy: { rollingUpdate: { maxUnavailable: 2 } } }]
  a probe gets two handlers: [{ app.readinessProbe: { httpGet: { port: 80 }, tcpSocket: { port: 80 } } }]
  a request passes its limit: [{ app.resources: { requests: { cpu: 2 }, limits: { cpu: 1 } } }]
  a container is renamed and its AppArmor annotation is not: [{ spec.template.metadata.annotations: { container.apparmor.security.beta.kubernetes.io/app: runtime/default } }, { app.name: shop }]
  the template misses the selector: [{ spec.template.metadata.labels: { name: shop } }]
---
object:
  apiVersion: apps/v1
  kind: DaemonSet
  spec:
    selector: { matchLabels: { app: shop } }
    template: { metadata: { labels: { app: shop } }, spec: { containers: [{ name: app, image: 'shop:1' }] } }
# prettier-ignore
edits:
  the selector is renamed: [{ spec.selector.matchLabels: { name: shop }, spec.template.metadata.labels: { name: shop } }]
  OnDelete after the default: [{ spec.updateStrategy: { type: OnDelete } }]
  a surge beside the default: [{ spec.updateStrategy: { rollingUpdate: { maxSurge: 1 } } }]
  a surge in place of the default: [{ spec.updateStrategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } }]
  back from a surge: [{ spec.updateStrategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } }, { spec.updateStrategy: REMOVED }]
  replicas: [{ spec.replicas: 1 }]
  a host port differs on the host's network: [{ pod.hostNetwork: true, app.ports: [{ containerPort: 80, hostPort: 8080 }] }]
  a host path of an unknown type: [{ pod.volumes: [{ name: logs, hostPath: { path: /var/log, type: Folder } }] }]
  a host path of an empty type: [{ pod.volumes: [{ name: logs, hostPath: { path: /var/log, type: '' } }] }]
---
object:
  apiVersion: batch/v1
  kind: Job
  spec: { template: { spec: { restartPolicy: Never, containers: [{ name: app, image: 'shop:1' }] } } }
# prettier-ignore
edits:
  its limits change: [{ spec.backoffLimit: 1, spec.activeDeadlineSeconds: 60, spec.parallelism: 2, spec.ttlSecondsAfterFinished: 60 }]
  its defaults are spelt out: [{ spec.completions: 1, spec.completionMode: NonIndexed, app.imagePullPolicy: IfNotPresent, app.resources: {}, pod.securityContext: {} }]
  its defaults are left out again: [{ spec.completions: 1, app.imagePullPolicy: IfNotPresent }, { spec.completions: REMOVED, app.imagePullPolicy: REMOVED }]
  its completions are left out beside parallelism: [{ spec.completions: 1, spec.parallelism: 1 }, { spec.completions: REMOVED }]
  a checksum changes: [{ spec.template.metadata: { annotations: { checksum: a } } }, { spec.template.metadata.annotations.checksum: b }]
  an empty map of labels: [{ spec.template.metadata: { labels: {} } }]
  a null map of labels: [{ spec.template.metadata: { labels: null } }]
  a null map of annotations: [{ spec.template.metadata: { annotations: null } }]
  an empty context in the container: [{ app.securityContext: {} }]
  an empty affinity: [{ pod.affinity: {} }]
  empty lists: [{ pod.tolerations: [], pod.nodeSelector: {}, pod.imagePullSecrets: [], app.env: [] }]
  a quantity is respelt: [{ app.resources: { limits: { cpu: 1, memory: 1Gi } } }, { app.resources.limits: { cpu: 1000m, memory: 1024Mi } }]
  its variables are reordered: [{ app.env: [{ name: A }, { name: B }] }, { app.env: [{ name: B }, { name: A }] }]
  the old spelling of the account goes: [{ pod.serviceAccount: shop }, { pod.serviceAccount: REMOVED, pod.serviceAccountName: shop }]
  the account goes: [{ pod.serviceAccountName: shop }, { pod.serviceAccountName: REMOVED }]
  the token is mounted in so many words: [{ pod.automountServiceAccountToken: true }]
  a suspended one is steered: [{ spec.suspend: true }, { pod.nodeSelector: { zone: north } }]
  a suspended one gets a new image: [{ spec.suspend: true }, { app.image: 'shop:2' }]
  a failure policy: [{ spec.podFailurePolicy: { rules: [{ action: FailJob, onExitCodes: { operator: In, values: [42] } }] } }]
---
object:
  apiVersion: batch/v1
  kind: CronJob
  spec:
    schedule: 0 3 * * *
    jobTemplate:
      { spec: { template: { spec: { restartPolicy: Never, containers: [{ name: app, image: 'shop:1' }] } } } }
# prettier-ignore
edits:
  a new image: [{ spec.jobTemplate.spec.template.spec.containers.0.image: 'shop:2' }]
  a schedule with seconds: [{ spec.schedule: 0 0 3 * * * }]
  a schedule with a zone: [{ spec.schedule: CRON_TZ=UTC 0 3 * * * }]
  a zone in lower case: [{ spec.timeZone: europe/paris }]
  a zone by its old name: [{ spec.timeZone: Etc/UTC }]
  an empty zone: [{ spec.timeZone: '' }]
  no restart policy: [{ spec.jobTemplate.spec.template.spec.restartPolicy: REMOVED }]
  the Job's label is not valid: [{ spec.jobTemplate.metadata: { labels: { chart: shop-1.0+a } } }]
  exit codes out of order: [{ spec.jobTemplate.spec.podFailurePolicy: { rules: [{ action: FailJob, onExitCodes: { operator: In, values: [42, 1] } }] } }]
  exit codes in order: [{ spec.jobTemplate.spec.podFailurePolicy: { rules: [{ action: FailJob, onExitCodes: { containerName: app, operator: In, values: [1, 42] } }, { action: Ignore, onPodConditions: [{ type: DisruptionTarget }] }] } }]
  more successes than completions: [{ spec.jobTemplate.spec.completionMode: Indexed, spec.jobTemplate.spec.completions: 2, spec.jobTemplate.spec.successPolicy: { rules: [{ succeededCount: 3 }] } }]
  the first indexes decide: [{ spec.jobTemplate.spec.completionMode: Indexed, spec.jobTemplate.spec.completions: 5, spec.jobTemplate.spec.successPolicy: { rules: [{ succeededIndexes: '0,2-3' }] } }]
  exit codes of a container that is not there: [{ spec.jobTemplate.spec.podFailurePolicy: { rules: [{ action: FailJob, onExitCodes: { containerName: main, operator: In, values: [1] } }] } }]
---
object: { apiVersion: v1, kind: Pod, spec: { containers: [{ name: app, image: 'shop:1' }] } }
# prettier-ignore
edits:
  a new image: [{ spec.containers.0.image: 'shop:2' }]
  a floating image: [{ spec.containers.0.image: 'shop:latest' }]
  an image with a space: [{ spec.containers.0.image: 'shop:2 ' }]
  new resources: [{ spec.containers.0.resources: { requests: { cpu: 1 } } }]
  a first toleration: [{ spec.tolerations: [{ key: spot, operator: Exists }] }]
  its defaults are spelt out: [{ spec.restartPolicy: Always, spec.enableServiceLinks: true }]
  an AppArmor annotation: [{ metadata.annotations: { container.apparmor.security.beta.kubernetes.io/app: unconfined } }]
  its AppArmor annotation stays: [{ metadata.annotations: { container.apparmor.security.beta.kubernetes.io/app: unconfined } }, { spec.containers.0.image: 'shop:2' }]
---
object: { apiVersion: v1, kind: Service, spec: { selector: { app: shop }, ports: [{ name: http, port: 80 }] } }
# prettier-ignore
edits:
  it becomes headless: [{ spec.clusterIP: None }]
  an empty address: [{ spec.clusterIP: '' }]
  an empty address after None: [{ spec.clusterIP: None }, { spec.clusterIP: '' }]
  a pinned address changes: [{ spec.clusterIP: 10.96.0.11 }, { spec.clusterIP: 10.96.0.12 }]
  a pinned address is left out: [{ spec.clusterIP: 10.96.0.13 }, { spec.clusterIP: REMOVED }]
  a headless one becomes a NodePort: [{ spec.clusterIP: None }, { spec.clusterIP: REMOVED, spec.type: NodePort }]
  a headless one becomes an ExternalName: [{ spec.clusterIP: None }, { spec.clusterIP: REMOVED, spec.type: ExternalName, spec.externalName: example.invalid }]
  it becomes an ExternalName: [{ spec: { type: ExternalName, externalName: example.invalid } }]
  an ExternalName becomes headless: [{ spec: { type: ExternalName, externalName: example.invalid } }, { spec: { clusterIP: None } }]
  a NodePort goes back and keeps its port: [{ spec.type: NodePort, spec.ports.0.nodePort: 30011 }, { spec.type: ClusterIP }]
  a NodePort goes back with a null port: [{ spec.type: NodePort }, { spec.type: ClusterIP, spec.ports.0.nodePort: null }]
  a NodePort goes back with a new port: [{ spec.type: NodePort }, { spec.type: ClusterIP, spec.ports.1: { name: https, port: 443 } }]
  a node port moves to a new port: [{ spec.type: NodePort, spec.ports.0.nodePort: 30012 }, { spec.ports.0.port: 8080 }]
  a node port on a ClusterIP: [{ spec.ports.0.nodePort: 30013 }]
  a node port is an empty string: [{ spec.type: NodePort, spec.ports.0.nodePort: '' }]
  a node port out of range: [{ spec.type: NodePort, spec.ports.0.nodePort: 8080 }]
  a LoadBalancer goes back: [{ spec.type: LoadBalancer, spec.externalTrafficPolicy: Local }, { spec.type: ClusterIP, spec.externalTrafficPolicy: REMOVED }]
  a LoadBalancer goes back and keeps its policy: [{ spec.type: LoadBalancer, spec.externalTrafficPolicy: Local }, { spec.type: ClusterIP }]
  a LoadBalancer goes back and keeps its ranges: [{ spec.type: LoadBalancer, spec.loadBalancerSourceRanges: [192.0.2.0/24] }, { spec.type: ClusterIP }]
  a LoadBalancer goes back and keeps its annotated ranges: [{ spec.type: LoadBalancer, metadata.annotations: { service.beta.kubernetes.io/load-balancer-source-ranges: '192.0.2.0/24, 198.51.100.0/24' } }, { spec.type: ClusterIP }]
  an annotated range is an address: [{ spec.type: LoadBalancer, metadata.annotations: { service.beta.kubernetes.io/load-balancer-source-ranges: 192.0.2.1 } }]
  a LoadBalancer loses its class: [{ spec.type: LoadBalancer, spec.loadBalancerClass: example.com/a }, { spec.loadBalancerClass: REMOVED }]
  a LoadBalancer comes with a class: [{ spec.type: LoadBalancer, spec.loadBalancerClass: example.com/a }]
  a LoadBalancer has an empty class: [{ spec.type: LoadBalancer, spec.loadBalancerClass: '' }]
  a traffic policy on a ClusterIP: [{ spec.externalTrafficPolicy: Cluster }]
  two topology annotations disagree: [{ metadata.annotations: { service.kubernetes.io/topology-aware-hints: auto, service.kubernetes.io/topology-mode: Auto } }]
  the families are spelt out: [{ spec.ipFamilies: [IPv4], spec.ipFamilyPolicy: SingleStack }]
  two families are preferred: [{ spec.ipFamilyPolicy: PreferDualStack }]
  two families on a single stack: [{ spec.ipFamilies: [IPv4, IPv6], spec.ipFamilyPolicy: SingleStack }]
  two families and no policy: [{ spec.ipFamilies: [IPv4, IPv6] }]
  the first family changes: [{ spec.ipFamilies: [IPv4] }, { spec.ipFamilies: [IPv6] }]
  a pinned address of another family: [{ spec.clusterIP: 10.96.0.14 }, { spec.ipFamilies: [IPv6] }]
  one family where two were preferred: [{ spec.ipFamilyPolicy: PreferDualStack }, { spec.ipFamilyPolicy: SingleStack }]
  a headless one with no selector names two families: [{ spec.clusterIP: None, spec.selector: REMOVED }, { spec.ipFamilies: [IPv4, IPv6] }]
  a headless one with no selector names one family: [{ spec.clusterIP: None, spec.selector: REMOVED }, { spec.ipFamilies: [IPv4] }]
  a headless one with no selector always named one family: [{ spec.clusterIP: None, spec.selector: REMOVED, spec.ipFamilies: [IPv4] }, { spec.ports.0.port: 81 }]
  a headless one with no selector takes a single stack: [{ spec.clusterIP: None, spec.selector: REMOVED }, { spec.ipFamilies: [IPv4], spec.ipFamilyPolicy: SingleStack }]
  a headless one with a selector names one family: [{ spec.clusterIP: None }, { spec.ipFamilies: [IPv4] }]
  an external name with an empty traffic policy: [{ spec: { type: ExternalName, externalName: shop.example.invalid } }, { spec.internalTrafficPolicy: '' }]
  a headless one lists two addresses: [{ spec.clusterIP: None }, { spec.clusterIPs: [None, None] }]
  an external name keeps a low node port: [{ spec.type: ExternalName, spec.externalName: shop.example.invalid, spec.ports.0.nodePort: 80 }]
  the affinity goes: [{ spec.sessionAffinity: ClientIP }, { spec.sessionAffinity: None }]
  a second port has no name: [{ spec.ports.1: { port: 443 } }]
  a second port joins one with no name: [{ spec.ports: [{ port: 80 }] }, { spec.ports.1: { name: https, port: 443 } }]
  two ports share a number: [{ spec.ports.1: { name: metrics, port: 80 } }]
  a port gets a UDP twin: [{ spec.ports.1: { name: quic, port: 80, protocol: UDP } }]
  a port changes its protocol: [{ spec.ports.0.protocol: UDP }]
  a protocol becomes null: [{ spec.ports.0.protocol: null }]
  a protocol was always null: [{ spec.ports.0.protocol: null }, { spec.ports.0.targetPort: 8080 }]
  a protocol was always empty: [{ spec.ports.0.protocol: '' }, { spec.ports.0.targetPort: 8080 }]
  a null protocol is spelt out: [{ spec.ports.0.protocol: null }, { spec.ports.0.protocol: TCP }]
  a null protocol goes with a new number: [{ spec.ports.0.protocol: null }, { spec.ports: [{ name: http, port: 8080 }] }]
  two ports swap their numbers: [{ spec.ports.1: { name: admin, port: 81 } }, { spec.ports.0.port: 81, spec.ports.1.port: 80 }]
  a quoted target port: [{ spec.ports.0.targetPort: '8080' }]
  an empty target port: [{ spec.ports.0.targetPort: '' }]
  a workload's selector: [{ spec.selector: { matchLabels: { app: shop } } }]
  a label is a number: [{ metadata.labels: { version: 1.2 } }]
  an annotation is a boolean: [{ metadata.annotations: { scrape: true } }]
  an annotation is null: [{ metadata.annotations: { scrape: null } }]
  a label is null: [{ metadata.labels: { version: null } }]
  a label ends in a hyphen: [{ metadata.labels: { chart: shop-1.0- } }]
---
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  spec: { storageClassName: fast, accessModes: [ReadWriteOnce], resources: { requests: { storage: 2Gi } } }
# prettier-ignore
edits:
  it grows: [{ spec.resources.requests.storage: 3Gi }]
  it shrinks: [{ spec.resources.requests.storage: 2G }]
  its class is left out: [{ spec.storageClassName: REMOVED }]
  its class is emptied: [{ spec.storageClassName: '' }]
  its class moves out of the annotation: [{ spec.storageClassName: REMOVED, metadata.annotations: { volume.beta.kubernetes.io/storage-class: fast } }, { spec.storageClassName: fast, metadata.annotations: REMOVED }]
  another class replaces the annotation: [{ spec.storageClassName: REMOVED, metadata.annotations: { volume.beta.kubernetes.io/storage-class: slow } }, { spec.storageClassName: fast, metadata.annotations: REMOVED }]
  its annotated class changes: [{ spec.storageClassName: REMOVED, metadata.annotations: { volume.beta.kubernetes.io/storage-class: slow } }, { metadata.annotations: { volume.beta.kubernetes.io/storage-class: fast } }]
  its mode is spelt out: [{ spec.volumeMode: Filesystem }]
  it becomes a block device: [{ spec.volumeMode: Block }]
  an empty volume name: [{ spec.volumeName: '' }]
  a null volume name: [{ spec.volumeName: null }]
  a selector: [{ spec.selector: { matchLabels: { app: shop } } }]
  a snapshot as its source: [{ spec.dataSource: { apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: shop } }]
  its source is left out: [{ spec.dataSource: { apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: shop } }, { spec.dataSource: REMOVED }]
  an empty source: [{ spec.dataSource: {} }]
  a limit: [{ spec.resources.limits: { storage: 5Gi } }]
---
object:
  apiVersion: v1
  kind: PersistentVolume
  spec: { capacity: { storage: 1Gi }, accessModes: [ReadWriteOnce], nfs: { server: a.example.invalid, path: /shop } }
# prettier-ignore
edits:
  another server: [{ spec.nfs.server: b.example.invalid }]
  its policies change: [{ spec.persistentVolumeReclaimPolicy: Delete, spec.mountOptions: [hard], spec.storageClassName: fast, spec.accessModes: [ReadWriteMany] }]
  its defaults are spelt out: [{ spec.nfs.readOnly: false, spec.volumeMode: Filesystem }]
  a first affinity: [{ spec.nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: zone, operator: Exists }] }] } } }]
  its affinity changes: [{ spec.nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: zone, operator: Exists }] }] } } }, { spec.nodeAffinity.required.nodeSelectorTerms.0.matchExpressions.0.key: rack }]
  its affinity leaves a beta label: [{ spec.nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: failure-domain.beta.kubernetes.io/zone, operator: Exists }] }] } } }, { spec.nodeAffinity.required.nodeSelectorTerms.0.matchExpressions.0.key: topology.kubernetes.io/zone }]
---
object: { apiVersion: v1, kind: ConfigMap, data: { mode: fast } }
# prettier-ignore
edits:
  a number: [{ data.port: 80 }]
  a null: [{ data.port: null }]
  a nested map: [{ data.config: { mode: fast } }]
  a key with a slash: [{ data: { conf/shop: a } }]
  an immutable one gains a key: [{ immutable: true }, { data.port: '80' }]
  an immutable one gains a label: [{ immutable: true }, { metadata.labels: { chart: shop-2 } }]
  an immutable one loses the mark: [{ immutable: true }, { immutable: REMOVED }]
  an immutable one gains empty binary data: [{ immutable: true }, { binaryData: {} }]
  an immutable one has empty data: [{ immutable: true, data: {} }, { metadata.labels: { chart: shop-2 } }]
  an immutable one always had empty binary data: [{ immutable: true, binaryData: {} }, { metadata.labels: { chart: shop-2 } }]
---
object: { apiVersion: v1, kind: Secret, data: { tls.crt: YQ==, tls.key: Yg== } }
# prettier-ignore
edits:
  it gets a type: [{ type: kubernetes.io/tls }]
  it loses its type: [{ type: kubernetes.io/tls }, { type: REMOVED }]
  it loses the default type: [{ type: Opaque }, { type: REMOVED }]
  its type in lower case: [{ type: opaque }]
  a certificate loses its key: [{ type: kubernetes.io/tls }, { data: { tls.crt: YQ== } }]
  a value is not encoded: [{ data.token: hunter2 }]
  a value is null: [{ data.token: null }]
  plain text is a number: [{ stringData: { port: 5432 } }]
  an immutable one has a null value: [{ immutable: true, data.token: null }, { metadata.labels: { chart: shop-2 } }]
  an immutable one has an empty value: [{ immutable: true, data.token: '' }, { metadata.labels: { chart: shop-2 } }]
  an immutable one has null plain text: [{ immutable: true, stringData: { token: null } }, { metadata.labels: { chart: shop-2 } }]
  an immutable one moves to plain text: [{ immutable: true }, { data: REMOVED, stringData: { tls.crt: a, tls.key: b } }]
  an immutable one drops a key of plain text: [{ immutable: true, stringData: { a: a, b: b } }, { stringData.b: REMOVED }]
  an immutable one has empty data: [{ immutable: true, data: {} }, { metadata.labels: { chart: shop-2 } }]
---
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: shop }
  subjects: [{ kind: ServiceAccount, name: shop }]
# prettier-ignore
edits:
  its role becomes a ClusterRole: [{ roleRef.kind: ClusterRole }]
  its role's group is left out: [{ roleRef.apiGroup: REMOVED }]
  its role's group is emptied: [{ roleRef.apiGroup: '' }]
  its role gets a namespace: [{ roleRef.namespace: team }]
  its subject changes: [{ subjects.0: { kind: Group, name: shoppers } }]
  its account gets a group: [{ subjects.0.apiGroup: rbac.authorization.k8s.io }]
---
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shop }
  subjects: [{ kind: ServiceAccount, name: shop, namespace: team }]
# prettier-ignore
edits:
  its role is renamed: [{ roleRef.name: shop-manager }]
  its account loses the namespace: [{ subjects.0.namespace: REMOVED }]
  it has no subjects: [{ subjects: null }]
---
object:
  {
    apiVersion: v1,
    kind: ResourceQuota,
    metadata: { namespace: limited },
    spec: { hard: { pods: 10 }, scopes: [Terminating, NotBestEffort] },
  }
# prettier-ignore
edits:
  its scopes are reordered: [{ spec.scopes: [NotBestEffort, Terminating] }]
  its scopes go: [{ spec.scopes: REMOVED }]
  a scope of claims: [{ spec: {} }, { spec.scopeSelector: { matchExpressions: [{ scopeName: VolumeAttributesClass, operator: Exists }] } }]
  a scope of claims on a count of them: [{ spec: { hard: { persistentvolumeclaims: 5 } } }, { spec.scopeSelector: { matchExpressions: [{ scopeName: VolumeAttributesClass, operator: Exists }] } }]
  it selects a priority class: [{ spec.scopeSelector: { matchExpressions: [{ scopeName: PriorityClass, operator: In, values: [high] }] } }]
---
object: { apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: disk.example.com }
# prettier-ignore
edits:
  another provisioner: [{ provisioner: csi.example.com }]
  it waits for a consumer: [{ volumeBindingMode: WaitForFirstConsumer }]
  a first parameter: [{ parameters: { encrypted: 'true' } }]
  empty parameters: [{ parameters: {} }]
  it always had empty parameters: [{ parameters: {} }, { allowVolumeExpansion: true }]
  null parameters: [{ parameters: null }]
  its options and zones change: [{ mountOptions: [discard], allowedTopologies: [{ matchLabelExpressions: [{ key: zone, values: [north] }] }] }]
  a topology with nothing in it: [{ allowedTopologies: [{}] }]
---
object: { apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {} }
# prettier-ignore
edits:
  it needs no attachment: [{ spec.attachRequired: false }]
  it wants the pod's details: [{ spec.podInfoOnMount: true }]
  a group policy: [{ spec.fsGroupPolicy: File }]
  its defaults are spelt out: [{ spec: { attachRequired: true, volumeLifecycleModes: [Persistent], fsGroupPolicy: ReadWriteOnceWithFSType } }]
  it reports capacity and republishes: [{ spec.storageCapacity: true, spec.requiresRepublish: true, spec.seLinuxMount: true }]
  its modes are reordered: [{ spec.volumeLifecycleModes: [Persistent, Ephemeral] }, { spec.volumeLifecycleModes: [Ephemeral, Persistent] }]
---
object: { apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1000 }
# prettier-ignore
edits:
  its defaults are spelt out: [{ preemptionPolicy: PreemptLowerPriority, globalDefault: false }]
  it preempts again: [{ preemptionPolicy: Never }, { preemptionPolicy: REMOVED }]
---
object: { apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: runc }
# prettier-ignore
edits:
  an overhead and a place: [{ overhead: { podFixed: { memory: 64Mi } }, scheduling: { nodeSelector: { runtime: runc } } }]
  another handler: [{ handler: crun }]
---
object: { apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: { controller: example.com/a } }
# prettier-ignore
edits:
  parameters: [{ spec.parameters: { apiGroup: example.com, kind: Settings, name: shop } }]
  another controller: [{ spec.controller: example.org/a }]
---
object:
  { apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [{ addresses: [192.0.2.1] }] }
# prettier-ignore
edits:
  another address: [{ endpoints.0.addresses: [192.0.2.2] }]
  names in place of addresses: [{ addressType: FQDN, endpoints.0.addresses: [a.example.invalid] }]
---
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: { name: carts.NAME.example.com }
  spec:
    group: NAME.example.com
    scope: Namespaced
    names: { plural: carts, kind: Cart }
    versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]
# prettier-ignore
edits:
  it becomes cluster-wide: [{ spec.scope: Cluster }]
  its kind is renamed: [{ spec.names.kind: Basket }]
  its other names change: [{ spec.names.singular: basket, spec.names.listKind: Carts, spec.names.shortNames: [ct] }]
  its defaults are spelt out: [{ spec.conversion: { strategy: None }, spec.preserveUnknownFields: false }]
---
object:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  spec:
    {
      rules:
        [
          {
            host: shop.example.invalid,
            http:
              { paths: [{ path: /, pathType: Prefix, backend: { service: { name: shop, port: { number: 80 } } } }] },
          },
        ],
    }
# prettier-ignore
edits:
  its class is named twice: [{ spec.ingressClassName: public, metadata.annotations: { kubernetes.io/ingress.class: nginx } }]
  an empty class: [{ spec.ingressClassName: '' }]
  an empty host: [{ spec.rules.0.host: '' }]
  a host with a port: [{ spec.rules.0.host: 'shop.example.invalid:443' }]
  an empty host for TLS: [{ spec.tls: [{ hosts: [''], secretName: shop }] }]
  the old backend: [{ spec.rules.0.http.paths.0.backend: { serviceName: shop, servicePort: 80 } }]
  no path type: [{ spec.rules.0.http.paths.0.pathType: REMOVED }]
  a default backend names its port: [{ spec.defaultBackend: { service: { name: shop, port: { number: 80 } } } }, { spec.defaultBackend.service.port: { name: http } }]
---
object:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  spec: { maxReplicas: 5, scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop } }
# prettier-ignore
edits:
  it scales to zero: [{ spec.minReplicas: 0 }]
  the minimum passes the maximum: [{ spec.minReplicas: 6 }]
  the old target: [{ spec.metrics: [{ type: Resource, resource: { name: cpu, targetAverageUtilization: 80 } }] }]
  null metrics: [{ spec.metrics: null, spec.behavior: {} }]
  no policies: [{ spec.behavior: { scaleDown: { policies: [] } } }]
  a window alone: [{ spec.behavior: { scaleDown: { stabilizationWindowSeconds: 60 } } }]
---
object:
  {
    apiVersion: policy/v1,
    kind: PodDisruptionBudget,
    spec: { minAvailable: 1, selector: { matchLabels: { app: shop } } },
  }
# prettier-ignore
edits:
  another selector: [{ spec.selector.matchLabels: { name: shop } }]
  an empty maximum: [{ spec.maxUnavailable: '' }]
  a null minimum beside a maximum: [{ spec.minAvailable: null, spec.maxUnavailable: 1 }]
  a quoted minimum: [{ spec.minAvailable: '1' }]
---
object: { apiVersion: v1, kind: ServiceAccount }
# prettier-ignore
edits:
  a secret has no name: [{ secrets: [{}] }]
  a secret with an empty name goes: [{ secrets: [{ name: '' }] }, { secrets: REMOVED }]
  a secret is repeated: [{ secrets: [{ name: shop }, { name: shop }] }]
  a pull secret is repeated: [{ imagePullSecrets: [{ name: shop }, { name: shop }] }]
  a quoted flag: [{ automountServiceAccountToken: 'false' }]
---
object:
  {
    apiVersion: v1,
    kind: LimitRange,
    metadata: { namespace: limited },
    spec: { limits: [{ type: Container, min: { cpu: 1 }, max: { cpu: 4 } }] },
  }
# prettier-ignore
edits:
  a limit on claims: [{ spec.limits.1: { type: PersistentVolumeClaim, max: { storage: 1Gi } } }]
  a limit on claims names no known resource: [{ spec.limits.1: { type: PersistentVolumeClaim, max: { storage: 1Gi, disks: 2 } } }]
  a ratio that can be reached: [{ spec.limits.0.maxLimitRequestRatio: { cpu: 4 } }]
  a ratio that cannot: [{ spec.limits.0.maxLimitRequestRatio: { cpu: 5 } }]
---
object:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  spec:
    matchConstraints:
      { resourceRules: [{ apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [carts] }] }
    variables: [{ name: who, expression: "'shop'" }, { name: ok, expression: 'true' }]
    validations: [{ expression: 'true' }]
# prettier-ignore
edits:
  a count for a test: [{ spec.validations.0.expression: 'size(object.spec.items)' }]
  a test of a count: [{ spec.validations.0.expression: 'size(object.spec.items) > 0' }]
  a variable for a test: [{ spec.validations.0.expression: variables.ok }]
  a test of each item: [{ spec.validations.0.expression: 'object.spec.?items.orValue([]).all(item, has(item.name))' }]
  a test of rights: [{ spec.validations.0.expression: "authorizer.group('').resource('pods').check('get').allowed()" }]
  a choice of tests: [{ spec.validations.0.expression: 'has(object.spec) ? variables.ok : false' }]
  a test for a message: [{ spec.validations.0.messageExpression: "object.metadata.name == 'shop'" }]
  a joined message: [{ spec.validations.0.messageExpression: "'not ' + string(object.metadata.name)" }]
  a message from variables: [{ spec.validations.0.messageExpression: variables.who + variables.who }]
  a formatted message: [{ spec.validations.0.messageExpression: "'not %s'.format([variables.who])" }]
  text for a condition: [{ spec.matchConditions: [{ name: mine, expression: "'yes'" }] }]
  a number for an annotation: [{ spec.auditAnnotations: [{ key: count, valueExpression: 1 + 1 }] }]
  nothing for an annotation: [{ spec.auditAnnotations: [{ key: count, valueExpression: 'null' }] }]
