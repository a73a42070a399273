export const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
export const list = (items, rest = {}) => ({ type: 'array', items, ...rest });
export const string = (rest = {}) => ({ type: 'string', ...rest });
export const integer = (rest = {}) => ({ type: 'integer', ...rest });
export const rules = (...all) => ({
  'x-kubernetes-validations': all.map((rule) => (typeof rule === 'string' ? { rule } : rule)),
});
export const keyedBy = (...keys) => ({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
export const SET = { 'x-kubernetes-list-type': 'set' };
export const PRESERVE = { 'x-kubernetes-preserve-unknown-fields': true };
export const INT_OR_STRING = { 'x-kubernetes-int-or-string': true };

/** A version whose objects have the schema `spec` at `spec`. */
export function version(name, spec, rest = {}) {
  return { name, served: true, storage: true, schema: { openAPIV3Schema: object({ spec }) }, ...rest };
}

/** The CRD of the kind Cart, from the schema of its `spec` or from a list of versions. */
export function cartCrd(specOrVersions, { group = 'shop.example.com', names = {}, ...rest } = {}) {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `carts.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Cart', plural: 'carts', ...names },
      versions: Array.isArray(specOrVersions) ? specOrVersions : [version('v1', specOrVersions)],
      ...rest,
    },
  };
}

export function cart(spec, { apiVersion = 'shop.example.com/v1', ...metadata } = {}) {
  return { apiVersion, kind: 'Cart', metadata: { name: 'weekly', ...metadata }, spec };
}
