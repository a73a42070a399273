import type { Effect, Severity } from './finding';

export const DEFAULT_SEVERITY: Record<Effect, Severity> = {
  rejected: 'error',
  'data-loss': 'error',
  regression: 'error',
  breaking: 'warning',
  deprecated: 'warning',
  note: 'info',
};
