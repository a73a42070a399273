/** A revision of a git repository, as a Flux GitRepository or an Argo CD source names it. */
export interface GitSource {
  readonly url: string;
  /** A branch, a tag, a commit or a range of tags. */
  readonly revision: string;
  /** Set when the revision is known to be a tag. */
  readonly isTag?: boolean;
}
