import { parseImage } from '../kubernetes/image';
import { containersOf } from '../kubernetes/pods';
import type { DeprecationCatalog, Project, VersionPin } from '../model/catalog';
import type { NotChecked } from '../model/finding';
import type { Component, ObjectSign } from '../model/registry';
import type { Resource } from '../model/resource';
import { asObject, asString } from '../util/json';
import { type Location, locate } from '../util/location';
import { scalarsOf, valueAt } from '../util/path';
import { withPins } from './catalog';
import { signOfInstall, withCarried } from './charts';
import { installsOf, installsOfChart } from './installs';
import { isKustomization } from './installs/lookup';
import type { Install, Inventory, TextFile, WrittenValues } from './inventory';
import { matchesOf } from './patterns';
import { compareVersions, isAtLeast, isVersion } from './versions';

/** What is known once an inventory has had its say: the registry files that its charts carry, and its pins. */
export function catalogFor(
  inventory: Inventory,
  given: DeprecationCatalog,
): { catalog: DeprecationCatalog; notChecked: NotChecked[] } {
  const { catalog, notChecked } = withCarried(given, inventory.charts ?? []);
  return { catalog: withPins(catalog, pinsOf(inventory, catalog)), notChecked };
}

/** The versions that an inventory states: in charts, chart pins, container images, objects and CI jobs. */
export function pinsOf(inventory: Inventory, catalog: DeprecationCatalog): VersionPin[] {
  const installs = [
    ...(inventory.charts ?? []).flatMap((chart) => installsOfChart(chart, [], () => false)),
    ...installsOf(inventory),
  ];
  const projects = catalog.projects();
  const kustomizations = inventory.resources
    .filter(isKustomization)
    .map(({ body, origin }) => ({ values: body, origin }));
  const settings = [...installs.flatMap(({ values }) => values), ...kustomizations];
  return [
    ...installs.flatMap((install) => projects.flatMap((project) => chartPins(project, install))),
    ...inventory.resources.flatMap((resource) => resourcePins(projects, resource)),
    ...settings.flatMap((written) => splitImagePins(projects, written)),
    ...(inventory.scripts ?? []).flatMap((script) => scriptPins(projects, script)),
  ];
}

/** The project itself, and each of its components. */
function partsOf(project: Project): Component[] {
  return [{ ...project.recognise, name: project.name }, ...project.components];
}

/** The project or component that an image runs. */
export function ownerOfImage(project: Project, reference: string): string | undefined {
  const repository = `/${parseImage(reference).repository}`;
  return partsOf(project).find(({ images }) => images?.some((image) => repository.endsWith(`/${image}`)))?.name;
}

/** A range, a branch or `latest` pins nothing, and 0.0.0 is what a chart says before it is released. */
function pin(name: string | undefined, version: string | undefined, location?: Location): VersionPin[] {
  const isRelease = version !== undefined && isVersion(version) && version.includes('.') && isAtLeast(version, '0.0.1');
  return name && isRelease ? [{ name, version: version.replace(/^v/, ''), location }] : [];
}

function chartPins(project: Project, install: Install): VersionPin[] {
  const sign = signOfInstall(project, install);
  if (!sign) return [];
  const { version = '', appVersion } = install;
  const location = install.locate?.();
  if (sign.versionFrom !== 'appVersion') return pin(project.name, version, location);
  if (appVersion !== undefined || !isVersion(version)) return pin(project.name, appVersion, location);

  const rows = Object.entries(sign.appVersions ?? {}).sort(([a], [b]) => compareVersions(a, b));
  const index = rows.findLastIndex(([from]) => isAtLeast(version, from));
  return pin(project.name, rows[index]?.[1], location).map((found) => ({
    ...found,
    orLater: { before: rows[index + 1]?.[1] },
  }));
}

/** An image that is written in parts: `repository` and `tag` in values, `name` and `newTag` in a kustomization. */
function splitImagePins(projects: readonly Project[], { values, origin, prefix = [] }: WrittenValues): VersionPin[] {
  return scalarsOf(values).flatMap(([path, tag]) => {
    if (typeof tag !== 'string' || (path.at(-1) !== 'tag' && path.at(-1) !== 'newTag')) return [];
    const { repository, newName, name } = asObject(valueAt(values, path.slice(0, -1)));
    return imagePins(projects, `${asString(repository ?? newName ?? name)}:${tag}`, () =>
      locate(origin, [...prefix, ...path]),
    );
  });
}

function imagePins(projects: readonly Project[], image: string, place: () => Location | undefined): VersionPin[] {
  return projects.flatMap((project) => {
    const owner = ownerOfImage(project, image);
    return owner ? pin(owner, parseImage(image).tag, place()) : [];
  });
}

function resourcePins(projects: readonly Project[], resource: Resource): VersionPin[] {
  return [
    ...containersOf(resource).flatMap(({ value, path }) =>
      imagePins(projects, asString(value.image) ?? '', () => locate(resource.origin, [...path, 'image'])),
    ),
    ...projects.flatMap(({ name, recognise }) =>
      (recognise.objects ?? []).flatMap((sign) => objectPins(name, sign, resource)),
    ),
  ];
}

function objectPins(name: string, sign: ObjectSign, resource: Resource): VersionPin[] {
  const { 'metadata.name': wantedName = resource.name, ...where } = sign.where ?? {};
  if (resource.kind !== sign.kind || resource.name !== wantedName) return [];
  const textAt = (pattern: string): string | undefined => asString(matchesOf(resource.body, pattern)[0]?.value);
  const [version] = matchesOf(resource.body, sign.version);
  if (!version || !Object.entries(where).every(([pattern, text]) => textAt(pattern) === text)) return [];
  const channel = sign.channel && textAt(sign.channel);
  const spelt = [asString(version.value), channel].filter(Boolean).join('+');
  return pin(name, spelt, locate(resource.origin, version.path));
}

const IMAGE = /\bimage["']?:\s*["']?([\w./:@-]+)|^FROM\s+(\S+)/;
const VARIABLE = /\b([A-Z][A-Z\d_]+)["']?\s*[:?]?[:=]\s*["']?(v?\d[\w.-]*)/g;
const ACTION = /\buses:\s*["']?([\w-]+\/[\w.-]+)[\w./-]*@([\w.-]+)/;
const VERSION_INPUT = /(?<![\w-])version:\s*["']?([^\s"',}]*)/;
const RELEASED_MANIFEST = /\/([\w-]+\/[\w.-]+)\/releases\/download\/([\w.-]+)\/([\w.-]+)\.ya?ml/;

function scriptPins(projects: readonly Project[], { file, text }: TextFile): VersionPin[] {
  const lines = text.split('\n').map((line) => (/^\s*#/.test(line) ? '' : line));
  const parts = projects.flatMap(partsOf);
  return lines.flatMap((line, index) => {
    if (!/\d\.\d|uses:/.test(line)) return [];
    const location = { file, line: index + 1 };
    const image = IMAGE.exec(line);
    const [, action = '', ref] = ACTION.exec(line) ?? [];
    const variables = [...line.matchAll(VARIABLE)];
    return [
      ...(image ? imagePins(projects, image[1] ?? image[2] ?? '', () => location) : []),
      ...projects.flatMap((project) => downloadPins(project, line, location)),
      ...parts.flatMap((part) => [
        ...(part.actions?.includes(action) ? pin(part.name, versionInputOf(lines, index) ?? ref, location) : []),
        ...variables.flatMap(([, name = '', version]) =>
          part.variables?.includes(name) ? pin(part.name, version, location) : [],
        ),
      ]),
    ];
  });
}

/** The `version` that a workflow's step gives its action. That, and not the action's own ref, is what it installs. */
function versionInputOf(lines: readonly string[], usesLine: number): string | undefined {
  const startsStep = (line: string): boolean => /^\s*- /.test(line);
  const start = lines.findLastIndex((line, index) => index <= usesLine && startsStep(line));
  const indent = lines[start]?.indexOf('-') ?? 0;
  const end = lines.findIndex((line, index) => index > usesLine && line.slice(0, indent + 1).trim() !== '');
  return VERSION_INPUT.exec(lines.slice(start, end < 0 ? undefined : end).join('\n'))?.[1];
}

/** The URL of a released manifest, whose name may tell the channel: `v1.2.0/experimental-install.yaml`. */
function downloadPins(project: Project, line: string, location: Location): VersionPin[] {
  const [, repository = '', version, asset = ''] =
    (line.includes('/releases/download/') && RELEASED_MANIFEST.exec(line)) || [];
  if (!project.recognise.repositories?.includes(repository)) return [];
  const channel = project.entries.find((entry) => entry.channel && asset.includes(entry.channel))?.channel;
  return pin(project.name, channel ? `${version}+${channel}` : version, location);
}
