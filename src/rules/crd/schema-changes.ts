import type { CrdChange } from '../../kubernetes/crd/compare/definitions';
import { definitionOf } from '../../kubernetes/crd/definition';
import type { Resource } from '../../model/resource';
import { locate } from '../../util/location';
import type { Detection, Rule, RuleDescription } from '../rule';
import { differencesOf, shippedCrds } from './shipped';

/** A rule that reports each change of one kind to a CRD, whether or not an object is hit. */
function changeRule(kind: CrdChange['kind'], description: Omit<RuleDescription, 'surface'>): Rule {
  return {
    ...description,
    surface: 'crd',
    *check(upgrade) {
      for (const shipped of shippedCrds(upgrade)) {
        if (shipped.unchanged) continue;
        const changes = differencesOf(shipped).filter(
          (change) => change.kind === kind && change.impact !== 'compatible',
        );
        for (const change of changes) yield detectionOf(change, shipped.crd);
      }
    },
  };
}

function detectionOf(
  { id, summary, version, field, impact, path, before, after }: CrdChange,
  crd: Resource,
): Detection {
  const namesVersion = version && id !== version && definitionOf(crd).versions.length > 1;
  const sentence = field?.length ? summary : summary.charAt(0).toUpperCase() + summary.slice(1);
  return {
    resource: crd,
    path: id,
    effect: impact === 'minor' ? 'note' : undefined,
    message: namesVersion ? `In ${version}, ${summary}.` : `${sentence}.`,
    change: before === undefined && after === undefined ? undefined : { before, after },
    location: locate(crd.origin, path),
  };
}

const WITH_OBJECTS = 'Pass your manifests with --objects, or check against the cluster, to see which objects it hits.';
const QUIETER = "It is a note inside a copy of one of Kubernetes' own types, such as a container, and under status.";

export const crdFieldRemoved = changeRule('removed', {
  id: 'crd-field-removed',
  effect: 'breaking',
  title: 'A CRD loses a field',
  explanation:
    "The server prunes a field that its schema does not list, so objects that set it lose the value, and server-side apply refuses them. It is a note inside a copy of one of Kubernetes' own types, such as a container.",
  example: 'spec.giftWrap is renamed to spec.giftwrap.',
  remedy: `Move the value to the field that replaces it. ${WITH_OBJECTS}`,
});

export const crdFieldTypeChanged = changeRule('type', {
  id: 'crd-field-type-changed',
  effect: 'breaking',
  title: 'A CRD field changes its type',
  explanation:
    'Stored objects keep their value of the old type. The operator may fail to read them, and server-side apply fails on them.',
  example: 'spec.port changes from integer to string.',
  remedy: `Rewrite the field in each object. ${WITH_OBJECTS}`,
});

export const crdFieldRequired = changeRule('required', {
  id: 'crd-field-required',
  effect: 'breaking',
  title: 'A CRD field becomes required',
  explanation: `Objects that leave the field out can no longer be created. ${QUIETER}`,
  example: 'spec.mode joins the required fields of spec.',
  remedy: `Set the field in each object. ${WITH_OBJECTS}`,
});

export const crdValidationTightened = changeRule('validation', {
  id: 'crd-validation-tightened',
  effect: 'breaking',
  title: 'A CRD accepts less',
  explanation: `An enum, bound, pattern, format, CEL rule or list type is stricter, or null or unknown keys are no longer kept. A changed CEL rule counts as stricter. ${QUIETER}`,
  example: 'The maximum of spec.size falls from 10 to 5.',
  remedy: `Bring each object within the new limits. ${WITH_OBJECTS}`,
});

export const crdDefaultChanged = changeRule('default', {
  id: 'crd-default-changed',
  effect: 'breaking',
  title: 'A CRD default changes',
  explanation: `A manifest that leaves the field unset means something else than before. ${QUIETER}`,
  example: 'The default of spec.shareProcessNamespace flips from true to false.',
  remedy: `Set the field in the objects that rely on the old default. ${WITH_OBJECTS}`,
});

export const crdKeywordChanged = changeRule('unknown', {
  id: 'crd-keyword-changed',
  effect: 'breaking',
  title: 'A CRD changes in a way that cannot be judged',
  explanation:
    'The schema changes a keyword that hermes-check does not know, so the change is taken to break something.',
  example: 'A field gains an x-kubernetes extension from a newer Kubernetes.',
  remedy: 'Read the change, and waive the finding if it is harmless.',
});

export const crdVersionUnserved = changeRule('unserved', {
  id: 'crd-version-unserved',
  effect: 'breaking',
  title: 'A CRD stops serving a version',
  explanation: 'Manifests and clients that use the version get "not found".',
  example: 'v1beta1 gets served: false, or leaves spec.versions.',
  remedy: `Move manifests and clients to a served version first. ${WITH_OBJECTS}`,
});

export const crdFeatureRemoved = changeRule('withdrawn', {
  id: 'crd-feature-removed',
  effect: 'breaking',
  title: 'A CRD loses a name, column or subresource',
  explanation:
    'Scripts lean on short names, categories, printer columns and selectable fields, autoscalers on the scale subresource, and clients of another version on the conversion webhook.',
  example: 'The short name hi is removed, so kubectl get hi fails.',
  remedy: 'Search your scripts and autoscalers for what goes.',
});

export const crdDeprecationAdded = changeRule('deprecated', {
  id: 'crd-deprecation-added',
  effect: 'note',
  title: 'A CRD deprecates a field or a version',
  explanation: "A field's description gains a DEPRECATED: notice, or a version gains deprecated: true.",
  example: 'The description of spec.runtime now starts with DEPRECATED:.',
  remedy: `Plan to stop using it. ${WITH_OBJECTS}`,
});
