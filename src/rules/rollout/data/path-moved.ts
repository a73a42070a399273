import { objectsInSight } from '../../../analysis/in-sight';
import { isPlaceholder } from '../../../analysis/placeholders';
import { preparerOf, runsWithApp } from '../../../analysis/storage/mounts';
import { valuesKeyBehind } from '../../../analysis/values-keys';
import { containerPairs } from '../../../kubernetes/pods';
import { uniqueBy } from '../../../util/collections';
import type { Rule } from '../../rule';
import { movesBetween } from './moves';
import { MOVES_FILES, statefulPairs } from './stateful';
import { viewOf } from './view';

export const dataPathMoved: Rule = {
  id: 'data-path-moved',
  surface: 'manifest',
  effect: 'data-loss',
  title: 'The app looks for its data in another place',
  explanation:
    'The volume stays, and its mount path, its subPath or the data directory of the app moves, so the app starts on an ' +
    'empty directory beside its files. Paths that move together are no change. It is a warning where only the image ' +
    'knows where it looks, or a container moves the files.',
  example: 'The data mount gains subPath: data, and PostgreSQL creates a new database in it.',
  remedy: 'Set the old path in your values, or move the files while the app is stopped.',
  *check(upgrade) {
    const { before, after } = objectsInSight(upgrade);
    for (const pair of statefulPairs(upgrade)) {
      const moves = containerPairs(pair.old, pair.new)
        .filter((container) => runsWithApp(container.old) && runsWithApp(container.new))
        .flatMap((container) => [
          ...movesBetween(viewOf(before, pair.old, container.old), viewOf(after, pair.new, container.new)),
        ])
        .filter(({ message }) => !isPlaceholder(message))
        .sort((a, b) => Number(b.isProven) - Number(a.isProven));
      for (const { mount, message, isProven, setting, was } of uniqueBy(moves, (move) => move.mount.storage)) {
        const mover = preparerOf(upgrade, pair.new, mount.storage ?? '', MOVES_FILES);
        const key = valuesKeyBehind(upgrade, pair.new, [...mount.path, setting]);
        yield {
          resource: pair.new,
          path: mount.path,
          effect: isProven && !mover && !mount.readOnly ? undefined : 'breaking',
          message: message + (mover ? ` It relies on ${mover} to move the files.` : ''),
          fix: `Keep ${setting} at ${was} through ${key ?? 'your values'}, or move the files while the app is stopped.`,
        };
      }
    }
  },
};
