/** A chart in a Helm repository or an OCI registry. */
export interface RemoteChart {
  /** A Helm repository, or the `oci://` path that the chart lies below. */
  readonly repository: string;
  readonly name: string;
  /** A version or a range. */
  readonly version: string;
  /** In an OCI registry, `:tag` or `@digest`, which is pulled in place of the version. */
  readonly reference?: string;
  /** The registry speaks plain HTTP. */
  readonly insecure?: boolean;
  /** A regular expression for the tags that a range may choose among. */
  readonly tagFilter?: string;
  /** The Secret with which the cluster signs in, for people: `Secret team/login`. It is never read. */
  readonly login?: string;
}
