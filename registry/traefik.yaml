registryVersion: 1
project: traefik
title: Traefik
source: https://github.com/traefik/traefik/blob/master/docs/content/migrate/v2-to-v3-details.md

recognise:
  repositories: [traefik/traefik]
  groups: [traefik.io, traefik.containo.us]
  charts:
    - name: traefik
      versionFrom: appVersion
      appVersions: { 3.2.0: '2.1', 22.3.0: '2.10', 26.1.0: '2.11', 28.0.0: '3.0' }
  images: [traefik]

deprecations:
  - surface: api
    name: traefik.containo.us/v1alpha1
    kinds:
      [
        IngressRoute,
        IngressRouteTCP,
        IngressRouteUDP,
        Middleware,
        MiddlewareTCP,
        ServersTransport,
        TLSOption,
        TLSStore,
        TraefikService,
      ]
    deprecatedIn: '2.10'
    removedIn: '3.0'
    afterRemoval: ignored
    replacement: traefik.io/v1alpha1
    replacementSince: '2.10'
    rewrite: true
    advice: The CRDs of traefik.io must be installed first.
  - surface: field
    name: spec.ipWhiteList
    kinds: [Middleware, MiddlewareTCP]
    deprecatedIn: '2.11'
    replacement: spec.ipAllowList
    replacementSince: '2.11'
    rewrite: true

  # The migration guide calls these removed in 3.0, but the CRDs still declare them, so they stay warnings.
  - surface: field
    name: [spec.headers.sslRedirect, spec.headers.sslTemporaryRedirect, spec.headers.sslHost, spec.headers.sslForceHost]
    kinds: [Middleware]
    advice: >-
      The guide to 3.0 lists it as removed. Redirect at the entry point, or with the redirectScheme or redirectRegex
      middleware.
  - surface: field
    name: spec.headers.featurePolicy
    kinds: [Middleware]
    replacement: spec.headers.permissionsPolicy
    advice: The guide to 3.0 lists it as removed. The two headers have different syntaxes.
  - surface: field
    name: [spec.stripPrefix.forceSlash, spec.forwardAuth.tls.caOptional]
    kinds: [Middleware]
    advice: The guide to 3.0 lists it as removed. Delete it.
