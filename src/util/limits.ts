const MIB = 1024 * 1024;

/** Bounds on input that others wrote, well above what real charts bring. docs/limits.md lists them. */
export const LIMITS = {
  fileBytes: 64 * MIB,
  /** A chart with its subcharts, unpacked. Helm has the same limit. */
  chartBytes: 100 * MIB,
  programOutputBytes: 256 * MIB,
  nesting: 200,
  /** The nodes that a document's aliases may expand to. */
  expandedNodes: 1_000_000,
} as const;

export function formatMebibytes(bytes: number): string {
  return `${Math.round(bytes / MIB)} MiB`;
}
