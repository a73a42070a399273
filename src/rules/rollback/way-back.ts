import { reversed } from '../../analysis/reversal';
import { type Resource, type ResourceRef, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { uniqueBy } from '../../util/collections';
import type { Detection, Rule } from '../rule';

type Obstacle = Detection & { resource: Resource | ResourceRef };

/**
 * `judges` are the rules for what stops a rollback or spoils its data, and are asked about the upgrade in reverse.
 * `withoutEffect` finds the changes that never reach the live object.
 */
export function noWayBack(judges: readonly Rule[], withoutEffect: Rule): Rule {
  return {
    id: 'no-way-back',
    surface: 'manifest',
    effect: 'note',
    title: 'The upgrade cannot be rolled back',
    explanation:
      'Each upgrade is also judged in reverse. A claim that has grown never shrinks, a CRD cannot drop the version ' +
      'that it has come to store, and a database does not read the files of a later major version. It matters most ' +
      "with --atomic, --rollback-on-failure and Flux's remediation, which roll back by themselves.",
    example: 'A claim grows from 8Gi to 20Gi, and helm rollback then fails on it.',
    remedy: 'Make the change in an upgrade of its own, with a backup and without automatic rollback.',
    *check(upgrade) {
      const obstacles = obstaclesOf(reversed(upgrade), judges);
      if (obstacles.length === 0) return;
      // An object that the server refuses now stays as it is, so there is nothing to take back.
      const refusals = obstaclesOf(upgrade, judges).filter(({ effect }) => effect === 'rejected');
      const refused = new Set(refusals.map(({ resource }) => keyOf(resource)));
      const unchanged = obstaclesOf(upgrade, [withoutEffect]);
      const real = obstacles.filter((obstacle) => !unchanged.some((other) => placeOf(other) === placeOf(obstacle)));
      for (const obstacle of uniqueBy(real, ({ resource }) => keyOf(resource))) {
        if (!refused.has(keyOf(obstacle.resource))) yield describe(upgrade, obstacle);
      }
    },
  };
}

function placeOf({ resource, path }: Obstacle): string {
  return `${keyOf(resource)} ${String(path)}`;
}

function obstaclesOf(upgrade: Upgrade, judges: readonly Rule[]): Obstacle[] {
  return judges.flatMap((rule) =>
    [...rule.check(upgrade)].flatMap((result) =>
      'why' in result || !result.resource
        ? []
        : [{ ...result, resource: result.resource, effect: result.effect ?? rule.effect }],
    ),
  );
}

function describe({ engine, new: next }: Upgrade, { resource, path, message, effect }: Obstacle): Detection {
  const outcome = effect === 'rejected' ? 'would be refused' : 'would not undo this safely';
  const automatic = engine.name === 'flux' ? "Flux's remediation" : 'Helm';
  return {
    resource: next.resources.find((object) => keyOf(object) === keyOf(resource)) ?? resource,
    path,
    message: engine.rollsBack
      ? `If the upgrade fails, ${automatic} rolls it back by itself, and that ${outcome}. On the way back: ${message}`
      : `A rollback ${outcome}. On the way back: ${message}`,
    fix: `Make this change in an upgrade of its own, with a backup${engine.rollsBack ? ' and without automatic rollback' : ''}.`,
  };
}
