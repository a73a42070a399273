import semver from 'semver';
import { isLoopback } from '../../util/address';
import { CheckError, expectedOnly } from '../../util/errors';
import { type Json, asObject, asString, stringsIn } from '../../util/json';
import { loadChart } from '../helm/chart-files';
import { fetchChart } from '../helm/fetch';
import { ChartNotFound } from '../helm/pull';
import { timeoutSeconds } from '../process';
import { scratchFile, scratchFolder } from '../scratch';

const MAX_PAGES = 100;

/** Pulls `oci://host/path/chart`. `insecure` comes from the repo, so plain HTTP then carries none of the user's logins. */
export async function pullOci(chart: string, version: string | undefined, insecure = false): Promise<string> {
  const pulled = await fetchChart({ chart, version }).catch(expectedOnly);
  if (typeof pulled === 'string') return pulled;
  if (isLoopback(chart) && /HTTP response to HTTPS/.test(pulled.message)) {
    return fetchChart({ chart, version, pullFlags: ['--plain-http'] });
  }
  if (!insecure) throw pulled;
  const pullFlags = ['--plain-http', `--registry-config=${scratchFile('config.json', '{"auths":{}}')}`];
  return fetchChart({ chart, version, pullFlags, env: { DOCKER_CONFIG: scratchFolder() } });
}

/** A chart's versions, of which those up to `floor` may be left out. */
export async function ociVersions(chart: string, floor: string, insecure = false): Promise<string[]> {
  const scheme = insecure || isLoopback(chart) ? 'http' : 'https';
  const url = chart.replace(/^oci:\/\/([^/]+)(.*)/, `${scheme}://$1/v2$2/tags/list`);
  const tags = await publicTags(url).catch(() => undefined);
  // A tag cannot hold the `+` of a version.
  return tags?.map((tag) => tag.replace('_', '+')) ?? walkDown(chart, floor, insecure);
}

/** Helm has no command that lists tags, so the registry is asked, without credentials. */
async function publicTags(first: string): Promise<string[] | undefined> {
  const tags: string[] = [];
  let token: string | undefined;
  let url = first;
  for (let page = 0; page < MAX_PAGES; page++) {
    let response = await get(url, token);
    if (response.status === 401) response = await get(url, (token = await anonymousToken(response)));
    if (!response.ok) return undefined;
    tags.push(...stringsIn(asObject((await response.json()) as Json).tags));
    const next = /<([^>]+)>; *rel="?next/.exec(response.headers.get('link') ?? '')?.[1];
    if (!next) return tags;
    url = new URL(new URL(next, first).search, first).href;
  }
  return undefined;
}

async function anonymousToken(refusal: Response): Promise<string | undefined> {
  const challenge = [...(refusal.headers.get('www-authenticate') ?? '').matchAll(/(\w+)="([^"]*)"/g)];
  const { realm = '', ...query } = Object.fromEntries(challenge.map(([, key = '', value = '']) => [key, value]));
  if (!realm.startsWith('https://')) return undefined;
  const answer = asObject((await (await get(`${realm}?${new URLSearchParams(query).toString()}`)).json()) as Json);
  return asString(answer.token ?? answer.access_token);
}

function get(url: string, token?: string): Promise<Response> {
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  return fetch(url, { headers, signal: AbortSignal.timeout(timeoutSeconds() * 1000) });
}

/** A private registry answers only Helm, with the user's login: each pull gives the newest below the last. */
async function walkDown(chart: string, floor: string, insecure: boolean): Promise<string[]> {
  const versions: string[] = [];
  for (let range = '*'; ;) {
    const archive = await pullOci(chart, range, insecure).catch(expectedOnly);
    if (archive instanceof CheckError) {
      if (versions.length > 0 && archive instanceof ChartNotFound) return versions;
      throw archive;
    }
    const { version } = loadChart(archive);
    versions.push(version);
    if (semver.lte(version, floor)) return versions;
    range = `<${version}`;
  }
}
