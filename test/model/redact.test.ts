import { expect, test } from 'vitest';
import { redactText } from '../../src/model/redact';
import { secret } from '../rules/lifecycle/objects';
import { resourcesOf } from '../support/upgrade';

test('a word in a Secret does not break a command to paste, and a value in the command is still hidden', () => {
  const resources = resourcesOf(secret('repository', { type: 'helm', role: 'server', password: 'swordfish' }));
  const redact = (text) => redactText(text, { values: [], resources });
  const command = 'helm show crds CHART | kubectl apply --server-side -f -';
  expect(redact(`Apply them first:\n${command}`)).toContain(command);
  expect(redact('helm upgrade --set password=swordfish')).toBe('helm upgrade --set password=[redacted]');
});
