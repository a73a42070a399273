import { basename, dirname, join, relative } from 'node:path';
import picomatch from 'picomatch';
import { locationOf, specOf, textOf } from '../../declarations/fields';
import { type Reference, referenceIn } from '../../declarations/flux/references';
import { type Resource, groupKindOf } from '../../model/resource';
import { isFolder, listFiles } from '../../sources/files';
import { copyFile, scratchFolder } from '../../sources/scratch';
import { type Place, existingPathIn, nameIn, pathIn } from '../../sources/tree';
import { NotGiven } from '../../util/errors';
import { type JsonObject, objectsIn, stringsIn } from '../../util/json';

/** The names of the ExternalArtifacts that an ArtifactGenerator makes; none for any other object. */
export function artifactsOf(resource: Resource): string[] {
  if (groupKindOf(resource) !== 'ArtifactGenerator.source.extensions.fluxcd.io') return [];
  return objectsIn(specOf(resource).artifacts).flatMap(({ name }) => textOf(name) ?? []);
}

/** Puts one of a generator's artifacts together in a scratch folder. Its files keep their names from the repo. */
export async function assembleArtifact(
  generator: Resource,
  name: string,
  open: (source: Reference, path: string) => Promise<Place>,
): Promise<Place> {
  const { sources, artifacts } = specOf(generator);
  const names = new Map<string, string>();
  const tree = { root: scratchFolder(), label: name, names };
  for (const operation of objectsIn(objectsIn(artifacts).find((artifact) => artifact.name === name)?.copy)) {
    const [, alias, pattern = ''] = /^@([^/]+)\/(.*)$/.exec(textOf(operation.from) ?? '') ?? [];
    const source = objectsIn(sources).find((each) => each.alias === alias);
    if (!source || (operation.strategy ?? 'Overwrite') !== 'Overwrite') {
      throw new NotGiven(
        `artifact ${name} copies from an unknown source, or merges or extracts files`,
        locationOf(generator),
      );
    }
    const root = await open(referenceIn(generator, source), picomatch.scan(pattern).base);
    for (const [file, destination] of copiesOf(root, pattern, operation)) {
      const copy = pathIn(tree, tree.root, destination);
      copyFile(file, copy);
      names.set(copy, nameIn(root.tree, file));
    }
  }
  return { tree, path: tree.root };
}

/** As `cp` would: a pattern copies what matches below its fixed part, and a folder is copied under its own name. */
function copiesOf({ tree, path: root }: Place, pattern: string, { to, exclude }: JsonObject): [string, string][] {
  const destination = (textOf(to) ?? '').replace(/^@artifact\//, './');
  const { base, isGlob } = picomatch.scan(pattern);
  const start = existingPathIn(tree, root, base);
  if (!isFolder(start)) return [[start, destination.endsWith('/') ? destination + basename(start) : destination]];
  const matches = picomatch(isGlob ? pattern : '**', { dot: true });
  const excluded = picomatch(stringsIn(exclude), { dot: true });
  return listFiles(start, undefined, tree.root)
    .filter((file) => matches(relative(root, file)))
    .filter((file) => ![relative(root, file), relative(start, file), basename(file)].some((path) => excluded(path)))
    .map((file) => [file, join(destination, relative(isGlob ? start : dirname(start), file))]);
}
