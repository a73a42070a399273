// Small manifests for tests that care about something else.

export function deployment({ name = 'shop', labels = { app: 'shop' }, container = {}, metadata = {} } = {}) {
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, ...metadata },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'shop:1', ...container }] } },
    },
  };
}

/** The same Deployment with a selector that no engine can apply over it. */
export function reselected(options = {}) {
  return deployment({ ...options, labels: { app: 'shop', tier: 'web' } });
}

/** A template for a ConfigMap named after the release, whose `data` is the given YAML. */
export function configMapTemplate(data) {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  ${data}\n`;
}

/** The rule ids of a report's findings above the level of a note. */
export function raisedRules({ findings }) {
  return findings.filter(({ severity }) => severity !== 'info').map(({ rule }) => rule);
}
