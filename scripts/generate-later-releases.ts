// Writes what the releases that have no packaged server add to the model, from a clone of kubernetes/api:
// node scripts/run.mjs scripts/generate-later-releases.ts CLONE
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LATER_RELEASES, NEWEST_SERVER_MINOR, NEWEST_SERVER_VERSION } from '../src/kubernetes/version';
import { readGoTypes } from './api-model/go-types';
import { withLifetimes } from './api-model/snapshot';
import { ROOT } from './tools.mjs';

const [repo] = process.argv.slice(2);
const inModel = (path) => join(ROOT, 'src/kubernetes', path);
const served = JSON.parse(readFileSync(inModel('discovery.generated.json'), 'utf8')).filter(({ last }) => !last);
const lines = readFileSync(inModel('schema/definitions.generated.txt'), 'utf8').trimEnd().split('\n');
const fromServers = new Map(lines.map((line) => line.split('\t')).map(([name, json]) => [name, JSON.parse(json)]));

const known = readGoTypes(repo, NEWEST_SERVER_VERSION.replace(/^1/, 'v0'));
const releases = Object.entries(LATER_RELEASES).map(([minor, tag]) => ({
  minor: Number(minor),
  ...readGoTypes(repo, tag),
}));
const newest = releases.at(-1);

/** The same reading of the newest server's own tag must give what that server said. */
function disagreements() {
  const spell = ({ name, type, strategy, mergeKey, keys }) => JSON.stringify([name, type, strategy, mergeKey, keys]);
  const fields = [...known.fields].flatMap(([definition, read]) => {
    const real = (fromServers.get(definition) ?? []).filter(({ last }) => !last).map(spell);
    const own = real.length > 0 ? read.map(spell) : [];
    return [...own.filter((each) => !real.includes(each)), ...real.filter((each) => !own.includes(each))].map(
      (each) => `${definition} ${each}`,
    );
  });
  return [
    ...fields,
    ...known.apis
      .filter((api) => !served.some((real) => isSameApi(real, api) && real.namespaced === api.namespaced))
      .map(({ kind }) => kind),
  ];
}

function isSameApi(a, b) {
  return a.apiVersion === b.apiVersion && a.kind === b.kind;
}

function withoutOpenEnd(fact) {
  return fact.last === newest.minor ? { ...fact, last: undefined } : fact;
}

/** A definition's fields in every release, or nothing when no later one adds or removes any. */
function laterFields(definition) {
  const earlier = fromServers.get(definition) ?? [];
  const isCurrent = (name) => earlier.some((field) => field.name === name && !field.last);
  const added = withLifetimes(releases, ({ fields }) =>
    (fields.get(definition) ?? []).filter(({ name }) => !isCurrent(name)),
  );
  const kept = earlier.map((field) => {
    const gone = releases.find(({ fields }) => !fields.get(definition)?.some(({ name }) => name === field.name));
    return gone && !field.last ? { ...field, last: gone.minor - 1 } : field;
  });
  const changes = added.length > 0 || kept.some((field, index) => field !== earlier[index]);
  return changes ? [...kept, ...added.map(withoutOpenEnd)] : undefined;
}

/** The definitions that a kind leads to. Lists, and the options of subresources, are none of them. */
function reachable(definition, found = new Set()) {
  if (found.has(definition) || !releases.some(({ fields }) => fields.has(definition))) return found;
  found.add(definition);
  for (const { type } of releases.flatMap(({ fields }) => fields.get(definition) ?? []))
    reachable(type.replace(/^(?:\[\]|\{\})+/, ''), found);
  return found;
}

const faults = disagreements();
if (faults.length > 0)
  throw new Error(
    `The source of 1.${NEWEST_SERVER_MINOR} is read otherwise than its server says:\n${faults.join('\n')}`,
  );

const apis = withLifetimes(releases, (release) =>
  release.apis.filter((api) => !served.some((real) => isSameApi(real, api))),
);
const definitions = newest.apis.reduce((found, { definition }) => reachable(definition, found), new Set());
const later = {
  apis: apis.map((api) => ({ ...withoutOpenEnd(api), definition: undefined })),
  definitions: Object.fromEntries([
    ...apis.map(({ apiVersion, kind, definition }) => [`${apiVersion} ${kind}`, definition]),
    ...[...definitions].sort().map((definition) => [definition, laterFields(definition)]),
  ]),
};
const entries = Object.entries(later.definitions).filter(([, value]) => value);
writeFileSync(
  inModel('discovery-later.generated.json'),
  `[\n${later.apis.map((api) => JSON.stringify(api)).join(',\n')}\n]\n`,
);
writeFileSync(
  inModel('schema/definitions-later.generated.txt'),
  entries.map(([name, value]) => `${name}\t${JSON.stringify(value)}\n`).join(''),
);
