/** `--mirror FROM=TO`: addresses that start with `from` start with `to` instead. */
export type Mirrors = Readonly<Record<string, string>>;

const SCHEME = /^[a-z][\w+.-]*:\/\//i;

/** An address without what signs in to it: fit to show, and to key the cache by. */
export function withoutCredentials(address: string): string {
  return address.replace(/(?<=:\/\/)(?!git@)[^/]*@/, '').replace(/\?.*/s, '');
}

/** The address of the mirror that serves `address`, if one does. It gets none of the original's credentials. */
export function mirrorOf(address: string, mirrors: Mirrors): string | undefined {
  const plain = withoutCredentials(address);
  const scheme = SCHEME.exec(plain)?.[0] ?? '';
  for (const [written, mirror] of Object.entries(mirrors).sort(([a], [b]) => b.length - a.length)) {
    const from = (SCHEME.test(written) ? '' : scheme) + withoutSlash(written);
    const rest = plain.slice(from.length);
    if (!plain.startsWith(from) || !/^(?:$|\/|\.git$)/.test(rest)) continue;
    const keepsScheme = !SCHEME.test(written) && !SCHEME.test(mirror) && !isOnThisMachine(mirror);
    const mirrored = (keepsScheme ? scheme : '') + withoutSlash(mirror) + (rest === '.git' ? '' : rest);
    // What the repo wrote may neither climb out of a mirror nor turn it into a folder.
    return rest.includes('..') || isOnThisMachine(mirrored) !== isOnThisMachine(mirror) ? undefined : mirrored;
  }
  return undefined;
}

export function isOnThisMachine(address: string): boolean {
  return /^(?:[./]|file:)/i.test(address);
}

export function withoutSlash(address: string): string {
  return address.replace(/\/+$/, '');
}

/** `host/owner/name`, however the address of a git repository is spelt. */
export function repositoryId(address: string): string {
  const hostAndPath = withoutSlash(address)
    .replace(SCHEME, '')
    .replace(/^[^/]*@/, '');
  return hostAndPath
    .replace(/^([^/:]+):(?:\d+\/)?/, '$1/')
    .replace(/\.git$/, '')
    .toLowerCase();
}

export function isLoopback(address: string): boolean {
  return /^\w+:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?\//.test(withoutCredentials(address));
}
