registryVersion: 1
project: cert-manager
title: cert-manager
source: https://github.com/cert-manager/website/blob/master/content/docs/releases/upgrading/remove-deprecated-apis.md

recognise:
  repositories: [cert-manager/cert-manager, jetstack/cert-manager]
  groups: [cert-manager.io, acme.cert-manager.io]
  charts: [{ name: cert-manager, notFrom: [bitnami] }]
  images: [cert-manager-controller]

deprecations:
  - surface: api
    name: certmanager.k8s.io/v1alpha1
    kinds: [Certificate, CertificateRequest, Issuer, ClusterIssuer]
    removedIn: '0.11'
    replacement: cert-manager.io/v1
    replacementSince: '1.0'
    advice: The group and several fields changed, so the objects must be written again.
    source: https://github.com/cert-manager/website/blob/master/content/docs/releases/upgrading/upgrading-0.10-0.11.md
  - surface: api
    name: certmanager.k8s.io/v1alpha1
    kinds: [Order, Challenge]
    removedIn: '0.11'
    replacement: acme.cert-manager.io/v1
    replacementSince: '1.0'
    source: https://github.com/cert-manager/website/blob/master/content/docs/releases/upgrading/upgrading-0.10-0.11.md
  - surface: api
    name: [cert-manager.io/v1alpha2, cert-manager.io/v1alpha3, cert-manager.io/v1beta1]
    kinds: [Certificate, CertificateRequest, Issuer, ClusterIssuer]
    deprecatedIn: '1.4'
    removedIn: '1.6'
    replacement: cert-manager.io/v1
    replacementSince: '1.0'
    advice: Fields were renamed on the way to v1; cmctl convert rewrites them.
  - surface: api
    name: [acme.cert-manager.io/v1alpha2, acme.cert-manager.io/v1alpha3, acme.cert-manager.io/v1beta1]
    kinds: [Order, Challenge]
    deprecatedIn: '1.4'
    removedIn: '1.6'
    replacement: acme.cert-manager.io/v1
    replacementSince: '1.0'
    advice: Fields were renamed on the way to v1; cmctl convert rewrites them.
  - surface: annotation
    name: certmanager.k8s.io/issuer
    removedIn: '0.11'
    replacement: cert-manager.io/issuer
    replacementSince: '0.11'
    rewrite: true
    source: https://github.com/cert-manager/website/blob/master/content/docs/releases/upgrading/upgrading-0.10-0.11.md
  - surface: annotation
    name: certmanager.k8s.io/cluster-issuer
    removedIn: '0.11'
    replacement: cert-manager.io/cluster-issuer
    replacementSince: '0.11'
    rewrite: true
    source: https://github.com/cert-manager/website/blob/master/content/docs/releases/upgrading/upgrading-0.10-0.11.md
  - surface: annotation
    name: certmanager.k8s.io/alt-names
    removedIn: '0.11'
    replacement: cert-manager.io/alt-names
    replacementSince: '0.11'
    rewrite: true
    source: https://github.com/cert-manager/website/blob/master/content/docs/releases/upgrading/upgrading-0.10-0.11.md
  - surface: annotation
    name: certmanager.k8s.io/ip-sans
    removedIn: '0.11'
    replacement: cert-manager.io/ip-sans
    replacementSince: '0.11'
    rewrite: true
    source: https://github.com/cert-manager/website/blob/master/content/docs/releases/upgrading/upgrading-0.10-0.11.md
  - surface: annotation
    name: certmanager.k8s.io/common-name
    removedIn: '0.11'
    replacement: cert-manager.io/common-name
    replacementSince: '0.11'
    rewrite: true
    source: https://github.com/cert-manager/website/blob/master/content/docs/releases/upgrading/upgrading-0.10-0.11.md
  - surface: annotation
    name: certmanager.k8s.io/issuer-name
    removedIn: '0.11'
    replacement: cert-manager.io/issuer-name
    replacementSince: '0.11'
    rewrite: true
    source: https://github.com/cert-manager/website/blob/master/content/docs/releases/upgrading/upgrading-0.10-0.11.md
  - surface: annotation
    name: certmanager.k8s.io/acme-http01-edit-in-place
    removedIn: '0.11'
    replacement: acme.cert-manager.io/http01-edit-in-place
    replacementSince: '0.11'
    rewrite: true
    source: https://github.com/cert-manager/website/blob/master/content/docs/releases/upgrading/upgrading-0.10-0.11.md
  - surface: annotation
    name: certmanager.k8s.io/acme-http01-ingress-class
    removedIn: '0.11'
    replacement: acme.cert-manager.io/http01-ingress-class
    replacementSince: '0.11'
    rewrite: true
    source: https://github.com/cert-manager/website/blob/master/content/docs/releases/upgrading/upgrading-0.10-0.11.md
  - surface: values-key
    name: installCRDs
    deprecatedIn: '1.15'
    replacement: crds.enabled
    replacementSince: '1.15'
    rewrite: true
    advice: crds.keep, which is true unless you set it, says whether the CRDs stay on uninstall.
    source: https://github.com/cert-manager/website/blob/master/content/docs/releases/release-notes/release-notes-1.15.md
