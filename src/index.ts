// The library API. docs/library.md shows how the parts fit.
export type { HelmUpgrade } from './check/helm-upgrade';
export {
  type RedactedOutcome as Outcome,
  type RedactedResults as Results,
  buildReport,
  checkHelmUpgrade,
  checkUpgrade,
} from './check/library';
export { main } from './cli/main';
export { knowledgeOf } from './deprecations/catalog';
export type { DeprecationCatalog as Knowledge } from './model/catalog';
export { type Engine, type EngineName, engineOf } from './model/engine';
export type { Effect, Finding, JudgedGap as NotChecked, Severity, StandingLimit, Surface } from './model/finding';
export type { FieldChange, Highlight, ObjectChange } from './model/object-change';
export type { Report, Target, UpgradeNote, Verdict } from './model/report';
export type { ChartSide, CheckRequest, ManifestsSide, Side } from './model/request';
export type { Resource, ResourceRef } from './model/resource';
export type { ValuesInput } from './model/values';
export type { Waiver } from './model/waiver';
export { FORMATS, type Format } from './report';
export type { FormatOptions } from './report/options';
export { allRules } from './rules';
export type { RuleDescription } from './rules/rule';
export { type Cluster, connectToCluster } from './sources/cluster/client';
export { type ChartReference, fetchChart } from './sources/helm/fetch';
export { readManifests } from './sources/manifests';
export { CheckError } from './util/errors';
export type { Judgement } from './verdict/verdict';
