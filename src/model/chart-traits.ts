import { type Chart, chartTree } from './chart';
import { memoize } from './memoize';

/** What a reading of the templates says that a render will need. It errs towards "yes". */
export interface ChartTraits {
  /** They use `lookup`, or `.Capabilities.APIVersions` in a way that only running them shows. */
  readonly asksCluster: boolean;
  /** The names that they give `.Capabilities.APIVersions.Has` in so many words. */
  readonly testedApis: readonly string[];
  readonly usesRevision: boolean;
  readonly usesRandomness: boolean;
  /** The APIs that they use, look up or test for: `group/version` or `group/version/Kind`. */
  readonly mentionedApis: readonly string[];
}

export const ASKS_CLUSTER = /\blookup\s+["$(.]|APIVersions/;
const PLAIN_API_TEST = /APIVersions\.Has\s+"([^"\\]+)"/g;
const RANDOMNESS =
  /\b(?:rand[A-Z]\w+|uuidv4|now|shuffle|htpasswd|bcrypt|encryptAES|gen(?:CA|PrivateKey|SelfSignedCert|SignedCert)\w*)\b/;
const API = String.raw`[a-z\d.-]+\/v\d\w*`;

const API_MENTIONS = [
  new RegExp(String.raw`APIVersions[^\n"]*"(${API})(?:\/(\w+))?"`, 'g'),
  new RegExp(String.raw`"(${API})(?:\/(\w+))?"[^\n"]*APIVersions`, 'g'),
  new RegExp(String.raw`\blookup\s+"(${API})"\s+"(\w+)"`, 'g'),
  new RegExp(String.raw`^apiVersion: *["']?(${API})["']?\s+kind: *["']?(\w+)`, 'gm'),
];

export const traitsOf = memoize((chart: Chart): ChartTraits => {
  const texts = textsOf(chart, /^templates\/(?!NOTES\.txt)|^values\.yaml$/);
  const actions = texts.flatMap((text) => text.match(/\{\{-?\s*(?![\s`-]|\/\*)[^]*?\}\}/g) ?? []).join('\n');
  const mentions = texts.flatMap((text) => API_MENTIONS.flatMap((pattern) => [...text.matchAll(pattern)]));
  return {
    asksCluster: ASKS_CLUSTER.test(actions.replace(PLAIN_API_TEST, '')),
    testedApis: [...new Set([...actions.matchAll(PLAIN_API_TEST)].map(([, name = '']) => name))],
    usesRevision: actions.includes('Release.Revision'),
    usesRandomness: RANDOMNESS.test(actions),
    mentionedApis: [...new Set(mentions.map(([, api, kind]) => (kind ? `${api}/${kind}` : `${api}`)))],
  };
});

/** The API groups of the CRDs that the chart ships, whether or not this release renders them. */
export function crdGroupsOf(chart: Chart): Set<string> {
  const heads = textsOf(chart, /^(?:templates|crds)\//, 4_000).filter((text) =>
    text.includes('CustomResourceDefinition'),
  );
  return new Set(
    heads.flatMap((text) => [...text.matchAll(/^ +group: *["']?([a-z\d.-]+)/gm)].map(([, group = '']) => group)),
  );
}

/** Only ASCII matters to the patterns above, so the cheapest decoding will do. */
function textsOf(chart: Chart, paths: RegExp, length?: number): string[] {
  return [...chartTree(chart)]
    .flatMap(({ files }) => [...files].filter(([path]) => paths.test(path)))
    .map(([, bytes]) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1', 0, length));
}
