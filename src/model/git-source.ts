/** A revision of a git repository, as a Flux GitRepository or an Argo CD source names it. */
export interface GitSource {
  readonly url: string;
  /** A branch, a tag, a commit or a range of tags. */
  readonly revision: string;
  /** Set when the revision is known to be a tag. */
  readonly isTag?: boolean;
  /** `revision` is a version or a range among the tags that start with this. */
  readonly tagPrefix?: string;
}

/** The versions among a repository's tags, without the source's prefix. */
export function versionsAmong(tags: readonly string[], { tagPrefix = '' }: GitSource): string[] {
  return tags.filter((tag) => tag.startsWith(tagPrefix)).map((tag) => tag.slice(tagPrefix.length));
}
