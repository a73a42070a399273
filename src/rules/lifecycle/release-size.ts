import type { Rule } from '../rule';

const SECRET_LIMIT = 1024 * 1024;

export const releaseTooLarge: Rule = {
  id: 'release-too-large',
  surface: 'manifest',
  effect: 'rejected',
  title: 'The release no longer fits in its Secret',
  explanation:
    "Helm stores each revision, with the chart's files and the rendered manifest, in one Secret of at most 1 MiB. A " +
    'dry run passes, and the real run fails on creating that Secret.',
  example: 'The new chart brings large CRDs, or a stray archive that .helmignore does not list.',
  remedy:
    'Keep stray files out with .helmignore, install large CRDs or dashboards apart, or use the SQL storage driver.',
  *check({ engine, evidence: { recordBytes = 0 } }) {
    if (!engine.helmRelease || recordBytes <= SECRET_LIMIT) return;
    yield {
      message: `Helm's record of the new release takes about ${recordBytes} bytes, and the Secret that stores it holds ${SECRET_LIMIT}.`,
      fix: 'List stray files in .helmignore, or turn large CRDs or dashboards off and install them apart.',
    };
  },
};
