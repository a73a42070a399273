# Values for Argo CD's chart, argo/argo-cd. Apply deploy/reader/role.yaml and deploy/argocd/rbac.yaml too.
configs:
  params:
    # So that no sync reuses an earlier verdict. See params-patch.yaml.
    reposerver.repo.cache.expiration: 1s
repoServer:
  # Only the sidecar gets the token.
  automountServiceAccountToken: false
  extraContainers:
    - name: hermes-check
      image: hermes-check:0.1.0 # built from deploy/Dockerfile
      command: [/var/run/argocd/argocd-cmp-server]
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
        - { name: var-files, mountPath: /var/run/argocd }
        - { name: plugins, mountPath: /home/argocd/cmp-server/plugins }
        - { name: hermes-check-tmp, mountPath: /tmp }
        - { name: hermes-check-token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true }
  volumes:
    - name: hermes-check-tmp
      emptyDir: {}
    - name: hermes-check-token
      projected:
        sources:
          - serviceAccountToken: { path: token }
          - configMap:
              name: kube-root-ca.crt
              items: [{ key: ca.crt, path: ca.crt }]
          - downwardAPI:
              items: [{ path: namespace, fieldRef: { fieldPath: metadata.namespace } }]
