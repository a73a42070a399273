import type { Refusal } from '../../model/refusal';
import { keyOf } from '../../model/resource';
import { uniqueBy } from '../../util/collections';
import type { Rule, RuleDescription } from '../rule';

export interface Refusals {
  readonly refusals: readonly Refusal[];
  /** The change under review brings them about. Otherwise they may have been there all along. */
  readonly areNew?: boolean;
}

function refusalRule(
  description: Omit<RuleDescription, 'surface' | 'effect'> & { id: Refusal['rule'] },
): Rule<Refusals> {
  return {
    ...description,
    surface: 'manifest',
    effect: 'rejected',
    *check({ refusals, areNew }) {
      const own = refusals.filter(({ rule }) => rule === description.id);
      for (const refusal of uniqueBy(own, ({ resource, path }) => `${keyOf(resource)} ${path}`)) {
        const { resource, path, message, fix, location, isTolerated, doubt } = refusal;
        const effect = doubt || (isTolerated && !areNew) ? 'breaking' : isTolerated ? 'regression' : 'rejected';
        yield { resource, path, effect, fix, location: location(), message: doubt ? `${message} ${doubt}` : message };
      }
    },
  };
}

export const refusalRules = [
  refusalRule({
    id: 'variable-undefined',
    title: 'A postBuild variable has no value',
    explanation:
      'An object uses `${NAME}` with no default, and neither `substitute` nor `substituteFrom` sets it. From Flux 2.9 the whole Kustomization then fails. Earlier versions put in nothing: a regression where a change brings it about, and a warning otherwise.',
    example: 'An Ingress has `${DOMIAN}` for `${DOMAIN}`, or a ConfigMap holds a shell script with `${HOME}`.',
    remedy:
      'Set the variable, or give it a default with `${NAME:=default}`. To keep the text as it is, write `$${NAME}`.',
  }),
  refusalRule({
    id: 'build-refused',
    title: 'The controller refuses to build a source',
    explanation:
      'Flux fails on a variable whose name is no identifier, and on a file that `.sourceignore` leaves out of the source. Argo CD fails on a source with settings for two tools, and on a kustomization that loads a file from outside its folder. helmfile fails when `needs` names no release, or goes in a circle.',
    example: 'A kustomization gains `../common`, and `.sourceignore` allows only `/apps/` and `/clusters/`.',
    remedy: 'Each finding says what to change.',
  }),
  refusalRule({
    id: 'namespace-unset',
    title: 'An object of a Flux Kustomization has no namespace',
    explanation:
      "Unlike Helm and kubectl, Flux's kustomize-controller has no default namespace. One namespaced object without one fails the whole Kustomization.",
    example: 'A new ConfigMap lacks `metadata.namespace`, in a folder whose other files each set theirs.',
    remedy:
      "Set the object's namespace, `namespace` in its kustomization.yaml, or the Kustomization's `targetNamespace`.",
  }),
  refusalRule({
    id: 'values-source-missing',
    title: 'A ConfigMap or Secret that Flux needs does not exist',
    explanation:
      'An entry of `valuesFrom` or `substituteFrom` names an object that is neither in the cluster nor in the change, and is not `optional`. It is a warning where a dependency or an operator may yet bring it.',
    example: '`valuesFrom` names `shop-value` for `shop-values`.',
    remedy: 'Correct the name, create the object first, or set `optional: true`.',
  }),
  refusalRule({
    id: 'application-set-refused',
    title: 'Argo CD refuses an ApplicationSet',
    explanation:
      'When a generator or the template fails, the controller stops updating every Application of the set. Two Applications with one name are invalid.',
    example: 'Under `missingkey=error`, the template uses `.region` and one list element has none.',
    remedy: 'Each finding says what to change.',
  }),
];
