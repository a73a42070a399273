import type { Finding } from '../../model/finding';

/** Worst first. Each is also a class in page.css, which gives its colour. */
export const STATUSES = { error: 'Errors', warning: 'Warnings', note: 'Notes', waived: 'Waived' } as const;

export function statusOf({ severity, waived }: Finding): keyof typeof STATUSES {
  if (waived) return 'waived';
  return severity === 'info' ? 'note' : severity;
}
