// A made-up operator's public surfaces, each as it stands in use, deprecated and removed.
import { cartCrd, integer, object } from '../support/crds';

const go = (body) => ({ 'internal/main.go': `package main\n\n${body}\n` });
const chart = (values, templates) => ({
  'charts/shop/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '0.0.1' },
  'charts/shop/values.yaml': values,
  ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`charts/shop/templates/${name}`, text])),
});
const config = (expression) => ({
  'config.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop}\ndata: {port: "{{ ${expression} }}"}\n`,
});
const role = (...verbs) =>
  chart(
    {},
    {
      'role.yaml': {
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind: 'ClusterRole',
        metadata: { name: 'shop' },
        rules: [{ apiGroups: ['apps'], resources: ['deployments'], verbs }],
      },
    },
  );
const counter = (name, help, ...labels) =>
  `var _ = prometheus.NewCounterVec(\n\tprometheus.CounterOpts{\n\t\tNamespace: "shop",\n\t\tName: "${name}",\n\t\tHelp: "${help}",\n\t},\n\t[]string{${labels.map((label) => `"${label}"`).join(', ')}},\n)\n`;
const flag = (name) => `flag.BoolVar(&elect, "${name}", false,\n\t"Elect a leader.")\n`;
const unmarked = (inUse, removed) => ({ inUse, deprecated: inUse, removed });

export const crd = (properties, rest = {}, crdRest = {}) => ({
  'config/crd/cart.yaml': cartCrd(object({ size: integer(), ...properties }, rest), {
    group: 'hermes.agent',
    ...crdRest,
  }),
});

export const FIELD_SOURCE = `type CartSpec struct {
	// Deprecated: scheduled for removal in v2.0.0
	// (no earlier than 2026-07-15).
	// +optional
	Limit int \`json:"limit,omitempty"\`
}

func validate() {
	warnings = append(warnings,
		"spec.limit is " +
		"deprecated; use spec.size instead")
}`;

export const SURFACES = {
  field: {
    name: '`spec.limit`',
    type: 'API field',
    replacement: '`spec.size`',
    inUse: { ...crd({ limit: integer() }), ...go('') },
    deprecated: { ...crd({ limit: integer({ description: 'DEPRECATED: use spec.size.' }) }), ...go(FIELD_SOURCE) },
    removed: { ...crd({}), ...go('') },
  },
  api: {
    name: '`Cart`',
    type: 'Kind',
    ...unmarked(crd({}), go('')),
  },
  'rbac-verb': {
    name: '`delete` on `deployments`',
    type: 'RBAC verb',
    ...unmarked(role('get', 'delete'), role('get')),
  },
  condition: {
    name: '`Stocked`',
    type: 'Condition type',
    ...unmarked(
      go('const ConditionStocked = "Stocked"\nconst ConditionReady = "Ready"'),
      go('const ConditionReady = "Ready" // was "Stocked"'),
    ),
  },
  reason: {
    name: '`SoldOut`',
    type: 'Reason code',
    ...unmarked(go('cond.Reason = "SoldOut"'), go('cond.Reason = "Empty"')),
  },
  warning: {
    name: '`the cart is nearly full`',
    type: 'Webhook warning',
    ...unmarked(go('warns = append(warns, fmt.Sprintf("the cart is nearly full: %d items", n))'), go('')),
  },
  'values-key': {
    name: '`metricsPort`',
    type: 'Helm value',
    replacement: '`metrics.port`',
    inUse: chart({ metricsPort: 1 }, config('.Values.metricsPort')),
    deprecated: chart(
      { metrics: { port: 1 } },
      {
        ...config('.Values.metricsPort | default .Values.metrics.port'),
        'NOTES.txt': '{{ if .Values.metricsPort }}\nmetricsPort is deprecated.\n{{ end }}',
      },
    ),
    removed: chart({ metrics: { port: 1 } }, config('.Values.metrics.port')),
  },
  metric: {
    name: '`shop_sales`',
    type: 'Metric',
    replacement: '`shop_sales_total`',
    inUse: go(counter('sales', 'Sales.', 'till')),
    deprecated: go(
      counter('sales', 'Deprecated: use shop_sales_total.', 'till') + counter('sales_total', 'Sales.', 'till'),
    ),
    removed: go(counter('sales_total', 'Sales.', 'till')),
  },
  'metric-label': {
    name: '`till` label of `shop_sales`',
    type: 'Metric label',
    inUse: go(counter('sales', 'Sales.', 'till', 'shop')),
    deprecated: go(counter('sales', 'Sales. The label till is deprecated.', 'till', 'shop')),
    removed: go(counter('sales', 'Sales.', 'shop')),
  },
  flag: {
    name: '`--elect`',
    type: 'CLI flag',
    replacement: '`--leader-elect`',
    inUse: go(flag('elect')),
    deprecated: go(`${flag('elect')}${flag('leader-elect')}log.Info("this flag is deprecated",\n\t"flag", "--elect")`),
    removed: go(flag('leader-elect')),
  },
};
