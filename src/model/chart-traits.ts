import { memoize } from '../util/memoize';
import { type Chart, chartTree } from './chart';

/** What a reading of the templates says that a render will need. It errs towards "yes". */
export interface ChartTraits {
  /** They use `lookup`, or `.Capabilities.APIVersions` in a way that only running them shows. */
  readonly asksCluster: boolean;
  /** The names that they give `.Capabilities.APIVersions.Has` in so many words. */
  readonly testedApis: readonly string[];
  /** The group versions of which they test for a kind that they compute. */
  readonly testedGroupVersions: readonly string[];
  readonly usesRevision: boolean;
  readonly usesRandomness: boolean;
  /** The APIs that they use, look up or test for: `group/version` or `group/version/Kind`. */
  readonly mentionedApis: readonly string[];
}

export const ASKS_CLUSTER = /\blookup\s+["$(.]|APIVersions/;
export const PLAIN_API_TEST = /APIVersions\.Has\s+"([^"\\]+)"/g;
const COMPUTED_KIND_TEST = /APIVersions\.Has\s+\(printf\s+"([a-z\d.-]+\/\w+)\/%s"\s+[\w$.]+\s*\)/g;
const RANDOMNESS =
  /\b(?:rand[A-Z]\w+|uuidv4|now|shuffle|htpasswd|bcrypt|encryptAES|gen(?:CA|PrivateKey|SelfSignedCert|SignedCert)\w*)\b/;
const STOPS_RENDER = /(?:\{\{-?|[(|])\s*(?:fail|required)\b/;
const API = String.raw`[a-z\d.-]+\/v\d\w*`;

/** A CRD names its group within this many bytes, before its schema. */
const CRD_HEAD = 4_000;

const API_MENTIONS = [
  new RegExp(String.raw`APIVersions[^\n"]*"(${API})(?:\/(\w+))?"`, 'g'),
  new RegExp(String.raw`"(${API})(?:\/(\w+))?"[^\n"]*APIVersions`, 'g'),
  new RegExp(String.raw`\blookup\s+"(${API})"\s+"(\w+)"`, 'g'),
  new RegExp(String.raw`^apiVersion: *["']?(${API})["']?\s+kind: *["']?(\w+)`, 'gm'),
];

/** What one file says. The copies of a chart share their files, so each is read once. */
const traitsOfFile = memoize((bytes: Uint8Array): ChartTraits & Record<'readsFiles' | 'usesTpl', boolean> => {
  const text = textOf(bytes);
  const actions = (text.match(/\{\{-?\s*(?![\s`-]|\/\*)[^]*?\}\}/g) ?? []).join('\n');
  const mentions = API_MENTIONS.flatMap((pattern) => [...text.matchAll(pattern)]);
  return {
    asksCluster: ASKS_CLUSTER.test(actions.replace(PLAIN_API_TEST, '').replace(COMPUTED_KIND_TEST, '')),
    testedApis: [...actions.matchAll(PLAIN_API_TEST)].map(([, name = '']) => name),
    testedGroupVersions: [...actions.matchAll(COMPUTED_KIND_TEST)].map(([, name = '']) => name),
    usesRevision: actions.includes('Release.Revision'),
    usesRandomness: RANDOMNESS.test(actions),
    mentionedApis: mentions.map(([, api, kind]) => (kind ? `${api}/${kind}` : `${api}`)),
    readsFiles: actions.includes('.Files.'),
    usesTpl: /\btpl\b/.test(actions),
  };
});

export const traitsOf = memoize((chart: Chart): ChartTraits => {
  const files = renderedFilesOf(chart).map(traitsOfFile);
  return {
    asksCluster: files.some((file) => file.asksCluster),
    testedApis: [...new Set(files.flatMap((file) => file.testedApis))],
    testedGroupVersions: [...new Set(files.flatMap((file) => file.testedGroupVersions))],
    usesRevision: files.some((file) => file.usesRevision),
    usesRandomness: files.some((file) => file.usesRandomness),
    mentionedApis: [...new Set(files.flatMap((file) => file.mentionedApis))],
  };
});

/** NOTES.txt yields no object, but it can stop the render. Other files run when a template hands them to `tpl`. */
function renderedFilesOf(chart: Chart): Uint8Array[] {
  const templates = filesOf(chart, /^templates\/(?!NOTES\.txt)|^values\.yaml$/);
  const notes = filesOf(chart, /^templates\/NOTES\.txt$/).filter((bytes) => STOPS_RENDER.test(textOf(bytes)));
  const runsFiles = templates.map(traitsOfFile).some(({ readsFiles, usesTpl }) => readsFiles && usesTpl);
  const files = runsFiles ? filesOf(chart, /^(?!templates\/|crds\/|values\.)(?!.*\.(?:md|json|gotmpl)$)/) : [];
  return [...templates, ...notes, ...files];
}

/** The API groups of the CRDs that the chart ships, whether or not this release renders them. */
export function crdGroupsOf(chart: Chart): Set<string> {
  return new Set(textsOf(chart, /^(?:templates|crds)\//, CRD_HEAD).flatMap(groupsDefinedIn));
}

/** The API groups of the CRDs whose own template first asks whether the cluster serves them. */
export function guardedCrdGroupsOf(chart: Chart): Set<string> {
  const guardedIn = (text: string): string[] => {
    const tested = [...text.matchAll(PLAIN_API_TEST)].map(([, name = '']) => name.split('/')[0]);
    return groupsDefinedIn(text).filter((group) => tested.includes(group));
  };
  return new Set(textsOf(chart, /^templates\//, CRD_HEAD).flatMap(guardedIn));
}

function groupsDefinedIn(text: string): string[] {
  if (!text.includes('CustomResourceDefinition')) return [];
  return [...text.matchAll(/^ +group: *["']?([a-z\d.-]+)/gm)].map(([, group = '']) => group);
}

function filesOf(chart: Chart, paths: RegExp): Uint8Array[] {
  return [...chartTree(chart)].flatMap(({ files }) =>
    [...files].flatMap(([path, bytes]) => (paths.test(path) ? [bytes] : [])),
  );
}

function textsOf(chart: Chart, paths: RegExp, length: number): string[] {
  return filesOf(chart, paths).map((bytes) => textOf(bytes, length));
}

/** Only ASCII matters to the patterns above, so the cheapest decoding will do. */
function textOf(bytes: Uint8Array, length?: number): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1', 0, length);
}
