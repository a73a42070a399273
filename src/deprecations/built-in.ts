import argocd from '../../registry/argocd.yaml?raw';
import certManager from '../../registry/cert-manager.yaml?raw';
import externalSecrets from '../../registry/external-secrets.yaml?raw';
import flux from '../../registry/flux.yaml?raw';
import gatewayApi from '../../registry/gateway-api.yaml?raw';
import halos from '../../registry/halos.yaml?raw';
import hermes from '../../registry/hermes.yaml?raw';
import istio from '../../registry/istio.yaml?raw';
import karpenter from '../../registry/karpenter.yaml?raw';
import kubernetes from '../../registry/kubernetes.yaml?raw';
import kyverno from '../../registry/kyverno.yaml?raw';
import prometheusOperator from '../../registry/prometheus-operator.yaml?raw';
import traefik from '../../registry/traefik.yaml?raw';
import type { Project } from '../model/catalog';
import type { RegistryFile } from '../model/registry';
import { lazy } from '../util/memoize';
import { parseYaml } from '../yaml/parse';
import { parseRegistry } from './load';
import { withRegistries } from './project';

const TEXTS = [
  argocd,
  certManager,
  externalSecrets,
  flux,
  gatewayApi,
  halos,
  hermes,
  istio,
  karpenter,
  kubernetes,
  kyverno,
  prometheusOperator,
  traefik,
];

/** The tests validate these files, so that no run has to. */
export const builtInProjects = lazy((): Project[] =>
  withRegistries(
    [],
    TEXTS.map((text) => parseYaml(text, 'built-in registry') as unknown as RegistryFile),
  ),
);

export function validatedBuiltIns(): RegistryFile[] {
  return TEXTS.map((text) => parseRegistry(text, 'built-in registry'));
}
