export interface Image {
  /** With its registry, as written. */
  readonly repository: string;
  readonly tag?: string;
  readonly digest?: string;
}

export function parseImage(reference: string): Image {
  const [name = '', digest] = reference.split('@');
  const colon = name.lastIndexOf(':');
  // A colon before the last slash belongs to the registry's port.
  if (colon <= name.lastIndexOf('/')) return { repository: name, digest };
  return { repository: name.slice(0, colon), tag: name.slice(colon + 1), digest };
}

/** Where a repository lies, with Docker Hub's defaults spelt out. */
export interface Address {
  readonly registry: string;
  readonly path: string;
}

const PUBLIC_REGISTRIES =
  /^(?:(?:[\w-]+\.)?(?:docker\.io|gcr\.io)|ghcr\.io|quay\.io|lscr\.io|cgr\.dev|nvcr\.io|registry\.k8s\.io|public\.ecr\.aws|mcr\.microsoft\.com|docker\.elastic\.co|registry\.gitlab\.com|codeberg\.org)$/;

const HOST = /^(?:[a-z\d](?:[a-z\d-]*[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*|\[[a-f\d:]+\])(?::\d+)?$/i;
const PATH_STEP = /^[a-z\d]+(?:(?:[._]|__|-+)[a-z\d]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(?:sha256:[a-f\d]{64}|sha384:[a-f\d]{96}|sha512:[a-f\d]{128})$/;

/** Whether a step of a name reads as a host. */
export function isRegistry(step: string): boolean {
  return /\.[a-z]{2,}(?::\d+)?$|:\d+$/i.test(step);
}

/** One on which anyone may publish, or that only serves public images. */
export function isPublicRegistry(registry: string): boolean {
  return PUBLIC_REGISTRIES.test(registry);
}

export function addressOf(repository: string): Address {
  const [first = '', ...rest] = repository.split('/');
  const hasRegistry = rest.length > 0 && /[.:A-Z]|^localhost$/.test(first);
  const [registry, path] = hasRegistry ? [first, rest.join('/')] : ['docker.io', repository];
  return { registry, path: registry === 'docker.io' && !path.includes('/') ? `library/${path}` : path };
}

/** Why the kubelet answers InvalidImageName, if it does. */
export function whyInvalid(reference: string): string | undefined {
  const { repository, tag, digest } = parseImage(reference);
  const { registry, path } = addressOf(repository);
  if (/\s/.test(reference)) return 'it has a space';
  if (reference.includes('://')) return 'it starts with a scheme';
  if (reference.split('@').length > 2) return 'it has two digests';
  if (digest !== undefined && !DIGEST.test(digest)) return 'what follows the @ is no digest';
  if (tag !== undefined && !TAG.test(tag))
    return tag ? 'its tag has a character that no tag may have' : 'its tag is empty';
  if (!HOST.test(registry)) return 'its registry is no host name';
  const step = path.split('/').find((each) => !PATH_STEP.test(each));
  if (step === undefined) return path.length > 255 ? 'it is too long' : undefined;
  if (step === '') return 'a part of it is empty';
  return step.includes(':')
    ? 'it has two tags, or a port in its path'
    : 'its repository has a capital or another character that is not allowed';
}
