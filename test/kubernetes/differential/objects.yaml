# Valid objects that edits start from. NAME becomes a name of its own for each use; POD is the spec of the first document.
containers:
  - name: main
    image: shop:1
    ports: [{ name: http, containerPort: 80 }]
    env:
      - { name: MODE, value: fast }
      - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
      - { name: TOKEN, valueFrom: { secretKeyRef: { name: shop, key: token } } }
    resources: { requests: { cpu: 100m, memory: 64Mi }, limits: { memory: 1Gi } }
    livenessProbe: { httpGet: { port: http } }
    securityContext: { runAsUser: 1000, allowPrivilegeEscalation: false }
    volumeMounts: [{ name: config, mountPath: /config }]
volumes:
  - { name: config, configMap: { name: shop } }
  - { name: scratch, emptyDir: {} }
tolerations: [{ key: dedicated, value: shop }]
---
apiVersion: apps/v1
kind: Deployment
spec:
  selector: { matchLabels: { app: shop } }
  template: { metadata: { labels: { app: shop, tier: web } }, spec: POD }
---
apiVersion: apps/v1
kind: Deployment
spec:
  replicas: 2
  strategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 0 } }
  selector: { matchExpressions: [{ key: app, operator: In, values: [shop] }] }
  template:
    metadata: { labels: { app: shop }, annotations: { checksum: abc } }
    spec:
      serviceAccountName: shop
      initContainers: [{ name: prepare, image: shop }]
      containers:
        - name: main
          image: shop:1
          envFrom: [{ configMapRef: { name: shop } }]
          lifecycle: { preStop: { exec: { command: [stop] } } }
          readinessProbe: { tcpSocket: { port: 80 } }
      securityContext: { fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{ matchExpressions: [{ key: zone, operator: In, values: [north] }] }]
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - { weight: 1, podAffinityTerm: { topologyKey: zone, labelSelector: { matchLabels: { app: shop } } } }
      topologySpreadConstraints: [{ maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule }]
      volumes:
        - { name: token, projected: { sources: [{ serviceAccountToken: { path: token } }] } }
        - { name: keys, secret: { secretName: shop, items: [{ key: token, path: token }] } }
---
apiVersion: apps/v1
kind: StatefulSet
spec:
  serviceName: shop
  selector: { matchLabels: { app: shop } }
  template: { metadata: { labels: { app: shop } }, spec: POD }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: apps/v1
kind: DaemonSet
spec:
  selector: { matchLabels: { app: shop } }
  template: { metadata: { labels: { app: shop } }, spec: POD }
---
apiVersion: apps/v1
kind: ReplicaSet
spec:
  selector: { matchLabels: { app: shop } }
  template: { metadata: { labels: { app: shop } }, spec: { containers: [{ name: main, image: shop }] } }
---
apiVersion: v1
kind: ReplicationController
spec:
  selector: { app: shop }
  template: { metadata: { labels: { app: shop } }, spec: { containers: [{ name: main, image: shop }] } }
---
apiVersion: batch/v1
kind: Job
spec:
  template: { spec: { restartPolicy: Never, containers: [{ name: main, image: 'shop:1', args: [migrate] }] } }
---
apiVersion: batch/v1
kind: Job
spec:
  suspend: true
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    { metadata: { labels: { app: shop } }, spec: { restartPolicy: Never, containers: [{ name: main, image: shop }] } }
---
apiVersion: batch/v1
kind: CronJob
spec:
  schedule: 0 3 * * *
  jobTemplate: { spec: { template: { spec: { restartPolicy: OnFailure, containers: [{ name: main, image: shop }] } } } }
---
{ apiVersion: v1, kind: Pod, spec: POD }
---
apiVersion: v1
kind: Service
spec: { selector: { app: shop }, ports: [{ name: http, port: 80, targetPort: http }] }
---
apiVersion: v1
kind: Service
spec: { clusterIP: None, ports: [{ port: 80 }] }
---
apiVersion: v1
kind: Service
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  ports: [{ name: dns, port: 53, protocol: UDP }, { name: http, port: 80 }]
---
apiVersion: v1
kind: Service
spec: { type: ExternalName, externalName: shop.example.invalid }
---
apiVersion: v1
kind: Endpoints
subsets: [{ addresses: [{ ip: 192.0.2.1 }], ports: [{ name: http, port: 80 }] }]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
addressType: IPv4
endpoints: [{ addresses: [192.0.2.1] }]
ports: [{ name: http, port: 80 }]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
spec:
  ingressClassName: public
  tls: [{ hosts: [shop.example.invalid], secretName: shop }]
  rules:
    - host: shop.example.invalid
      http: { paths: [{ path: /, pathType: Prefix, backend: { service: { name: shop, port: { number: 80 } } } }] }
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
spec: { controller: example.com/ingress }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
spec:
  podSelector: { matchLabels: { app: shop } }
  ingress: [{ from: [{ podSelector: {} }, { ipBlock: { cidr: 192.0.2.0/24 } }], ports: [{ port: 80 }] }]
---
{ apiVersion: v1, kind: ConfigMap, data: { mode: fast } }
---
{ apiVersion: v1, kind: ConfigMap, immutable: true, data: { mode: fast }, binaryData: { logo: YQ== } }
---
{ apiVersion: v1, kind: Secret, stringData: { token: abc } }
---
{ apiVersion: v1, kind: Secret, type: kubernetes.io/tls, immutable: true, data: { tls.crt: YQ==, tls.key: Yg== } }
---
{ apiVersion: v1, kind: ServiceAccount, imagePullSecrets: [{ name: shop }] }
---
{ apiVersion: v1, kind: Namespace }
---
apiVersion: v1
kind: PersistentVolumeClaim
spec: { storageClassName: fast, accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: v1
kind: PersistentVolume
spec: { capacity: { storage: 1Gi }, accessModes: [ReadWriteOnce], csi: { driver: disk.example.com, volumeHandle: a } }
---
apiVersion: v1
kind: ResourceQuota
metadata: { namespace: limited }
spec: { hard: { pods: 10, limits.cpu: 4 }, scopes: [Terminating] }
---
apiVersion: v1
kind: LimitRange
metadata: { namespace: limited }
spec: { limits: [{ type: Container, max: { cpu: 2 }, defaultRequest: { cpu: 100m } }] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
spec: { minAvailable: 1, selector: { matchLabels: { app: shop } } }
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
spec: { maxReplicas: 5, scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
spec:
  maxReplicas: 5
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  metrics: [{ type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 80 } } }]
  behavior: { scaleDown: { policies: [{ type: Pods, value: 1, periodSeconds: 60 }] } }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
rules: [{ apiGroups: [''], resources: [pods], verbs: [get] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
rules: [{ apiGroups: [apps], resources: [deployments], verbs: [get] }, { nonResourceURLs: [/metrics], verbs: [get] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: shop }
subjects: [{ kind: ServiceAccount, name: shop }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
roleRef: { kind: ClusterRole, name: shop }
subjects: [{ kind: ServiceAccount, name: shop, namespace: team }, { kind: Group, name: shoppers }]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
provisioner: disk.example.com
parameters: { type: ssd }
---
{ apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: { attachRequired: false } }
---
{ apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, driverName: disk.example.com, parameters: { iops: '9' } }
---
{ apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1000 }
---
{ apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: runc }
---
{ apiVersion: coordination.k8s.io/v1, kind: Lease, spec: { leaseDurationSeconds: 15 } }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
webhooks:
  - name: check.example.com
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig: { service: { name: shop, namespace: team, path: /check } }
    rules: [{ apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [carts] }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
webhooks:
  - name: change.example.com
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig: { service: { name: shop, namespace: team } }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
spec:
  matchConstraints:
    resourceRules: [{ apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [carts] }]
  validations: [{ expression: 'true' }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
spec: { policyName: shop, validationActions: [Deny] }
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
spec:
  priorityLevelConfiguration: { name: shop }
  rules:
    - subjects: [{ kind: ServiceAccount, serviceAccount: { name: shop, namespace: team } }]
      resourceRules: [{ verbs: [get], apiGroups: [example.com], resources: [carts], clusterScope: true }]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
spec:
  { type: Limited, limited: { nominalConcurrencyShares: 5, limitResponse: { type: Queue, queuing: { queues: 16 } } } }
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
spec: { selectors: [{ cel: { expression: 'true' } }] }
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: { name: v1.NAME.example.com }
spec: { group: NAME.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 100 }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: carts.NAME.example.com }
spec:
  group: NAME.example.com
  scope: Namespaced
  names: { plural: carts, kind: Cart }
  versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]
