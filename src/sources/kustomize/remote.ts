import type { Sources } from '../cache';
import { type Place, existingPathIn } from '../tree';

/** Hosts on which a repository is the first two steps of the path. */
const HOSTED = /^((?:\w+:\/\/)?(?:[\w.-]+@)?(?:github\.com|gitlab\.com|bitbucket\.org)[/:][^/]+\/[^/]+)\/?(.*)$/;
const MARKED = /^(.+?(?:\.git(?=\/|$)|\/_git\/[^/]+|(?<!:|:\/)(?=\/\/)))\/*(.*)$/;

/** Fetches what a kustomization names by address: a file on a web server, or a path in a git repository. */
export async function fetchRemoteResource(sources: Sources, entry: string): Promise<Place> {
  const [address = '', query] = entry.replace(/^git::/, '').split('?');
  const parameters = new URLSearchParams(query);
  const revision = parameters.get('ref') ?? parameters.get('version');
  const marked = MARKED.exec(address);
  if (!marked && !revision && /^https?:.*\.(?:ya?ml|json)$/.test(address)) return sources.file(entry);

  const [, url, path = ''] = marked ?? HOSTED.exec(address) ?? [];
  if (!url && !revision && /^https?:/.test(address)) return sources.file(entry);
  const tree = await sources.revision((url ?? address).replace(/^(?=github\.com)/, 'https://'), revision ?? 'HEAD');
  return { tree, path: existingPathIn(tree, tree.root, path) };
}
