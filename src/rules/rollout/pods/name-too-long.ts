import { isPlaceholder } from '../../../analysis/placeholders';
import { type PodStart, changedStartsOf } from '../../../analysis/pods/starts';
import { dnsLabel } from '../../../kubernetes/validation/formats';
import { minorOf } from '../../../kubernetes/version';
import type { Upgrade } from '../../../model/upgrade';
import { asString } from '../../../util/json';
import { valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { podFinding } from './findings';

const LABEL_LENGTH = 63;

/** The hash of a revision spells a 32-bit number digit by digit: ten of them three times in four, and seldom under nine. */
const [LONGEST_HASH, SHORT_HASH] = [10, 9];

export const podNameTooLong: Rule = {
  id: 'pod-name-too-long',
  surface: 'manifest',
  effect: 'regression',
  title: "A StatefulSet's name is too long for its pods' labels",
  explanation:
    'The server accepts a name of 63 characters. Each pod then gets a label of that name, a dash and a hash of up to ' +
    'ten characters, and a label holds 63. At 53 characters it depends on the hash, which each new template changes. ' +
    'Its serviceName must fit in a DNS label too.',
  example: 'A new StatefulSet gets a name of 57 characters from your release name.',
  remedy: "Shorten the name to 52 characters, as with the chart's fullnameOverride.",
  *check(upgrade) {
    for (const start of changedStartsOf(upgrade)) {
      if (start.workload.kind === 'StatefulSet') yield* [...longName(upgrade, start), ...badSubdomain(upgrade, start)];
    }
  },
};

function* longName(upgrade: Upgrade, start: PodStart): Generator<Detection> {
  const { workload } = start;
  const room = LABEL_LENGTH - workload.name.length - 1;
  if (room >= LONGEST_HASH || isPlaceholder(workload.name)) return;
  // One that was too long all along has never had a pod.
  if (start.pods !== 'created' && (room < SHORT_HASH || start.pods === 'kept')) return;
  const isDoubtful = room === SHORT_HASH;
  const finding = podFinding(upgrade, start, {
    path: [],
    cause: `Its name has ${workload.name.length} characters, so its pods are refused${isDoubtful ? ' three times in four' : ''}: their label controller-revision-hash passes ${LABEL_LENGTH}.`,
    fix: `Shorten the name to ${LABEL_LENGTH - LONGEST_HASH - 1} characters.`,
    keys: ['fullnameOverride', 'nameOverride'],
    isDoubtful,
    isElsewhere: true,
  });
  yield { ...finding, path: ['metadata', 'name'] };
}

/** A pod's subdomain is the `serviceName`. Since 1.33 the server checks that on the StatefulSet itself. */
function* badSubdomain(upgrade: Upgrade, start: PodStart): Generator<Detection> {
  const minor = minorOf(upgrade.cluster.kubeVersion);
  const serviceName = asString(valueAt(start.workload.body, 'spec.serviceName'));
  if (start.pods !== 'created' || minor >= 33 || !serviceName || !dnsLabel(serviceName, minor)) return;
  const finding = podFinding(upgrade, start, {
    path: [],
    cause: `Its serviceName is no DNS label of up to ${LABEL_LENGTH} characters, so its pods, which take it as their subdomain, are refused.`,
    fix: "Shorten the Service's name, and leave out dots.",
    keys: ['fullnameOverride', 'nameOverride'],
    isElsewhere: true,
  });
  yield { ...finding, path: ['spec', 'serviceName'] };
}
