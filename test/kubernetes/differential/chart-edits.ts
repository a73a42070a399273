import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseDocuments } from '../../../src/yaml/documents';
import { CONTAINER, edit } from '../../rules/apply/objects';
import { writeFiles } from '../../support/files';
import { reportOf } from '../../support/programs';
import source from './chart-edits.yaml?raw';
import { verdictOnRefusal } from './compare';
import { hasReadableMetadata, upgradeTogether } from './release';
import { clientOf } from './server';
import { named, subjectOf } from './subjects';

const SHORTHANDS = { pod: 'spec.template.spec', app: CONTAINER, claim: 'spec.volumeClaimTemplates.0' };

/** Sends the written edits through the real Helm, and yields how the built program's `diff` fared on each. */
export async function* chartEditTrials(cluster, { minor, engine }) {
  const cases = casesOf(cluster, minor, engine);
  const isReadable = ({ manifest }) => hasReadableMetadata(manifest);
  const batches = [cases.filter(isReadable), ...cases.filter((entry) => !isReadable(entry)).map((entry) => [entry])];
  const upgraded = [];
  for (const [index, batch] of batches.entries()) {
    const release = `written-${engine}-${index}`;
    upgraded.push(...(await upgradeTogether(cluster, batch, { release, installer: engine, upgrader: engine })));
  }

  const rejections = await rejectionsOf(upgraded, minor, engine);
  for (const { title, old, manifest, answer } of upgraded) {
    const reasons = rejections
      .filter(({ resource }) => resource.name === old.metadata.name)
      .map(({ message }) => message);
    yield {
      edit: title,
      from: 'written edits',
      engine,
      manifest,
      refused: !answer.stored,
      ...verdictOnRefusal(reasons, answer),
    };
  }
}

function casesOf(cluster, minor, engine) {
  return parseDocuments(source, 'chart-edits.yaml').flatMap(({ value: { object, edits } }, group) => {
    const subject = subjectOf(object, minor);
    return Object.entries(subject ? edits : {}).map(([title, steps], index) => {
      const before = steps.slice(0, -1).reduce(changed, subject.base);
      const [old, manifest] = [before, changed(before, steps.at(-1))].map((body) =>
        named(body, `${engine}-edit-${group}-${index}`),
      );
      return { title: `${object.kind}: ${title}`, client: clientOf(cluster, subject), old, manifest };
    });
  });
}

function changed(object, changes) {
  const spelt = Object.entries(changes).map(([path, value]) => [
    path.replace(/^\w+(?=\.)/, (first) => SHORTHANDS[first] ?? first),
    value === 'REMOVED' ? undefined : value,
  ]);
  return edit(object, Object.fromEntries(spelt));
}

async function rejectionsOf(cases, minor, engine) {
  const cwd = mkdtempSync(join(tmpdir(), 'hc-chart-edits-'));
  const fileOf = (side) => cases.map((entry) => JSON.stringify(entry[side])).join('\n---\n');
  writeFiles(cwd, { 'old.yaml': fileOf('old'), 'new.yaml': fileOf('manifest') });
  const flags = ['--namespace=team', `--engine=${engine}`, `--kube-version=1.${minor}`];
  const { findings } = await reportOf(['diff', 'old.yaml', 'new.yaml', ...flags], { cwd });
  rmSync(cwd, { recursive: true });
  return findings.filter(({ effect }) => effect === 'rejected');
}
