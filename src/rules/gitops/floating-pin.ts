import type { Pin } from '../../model/report';
import type { Rule } from '../rule';

export const floatingPin: Rule<Pin> = {
  id: 'pin-floats',
  surface: 'manifest',
  effect: 'note',
  title: 'A version is not pinned',
  explanation:
    'A version range, a branch or a tag such as `latest` moves when its source does. The controller then upgrades with no commit, so no review or check of a pull request sees it.',
  example: 'A HelmRelease has `version: ">=1.0.0"`, and version 2.0.0 is published.',
  remedy: 'Pin one version, and let Renovate or Dependabot propose the next as a pull request.',
  *check({ chart, version, source, floating, location }) {
    if (!floating) return;
    yield {
      path: chart,
      location,
      message: `${chart ?? source} follows "${version}", so a new version is deployed without a commit or a review.`,
    };
  },
};
