// SOPS encrypts a document's values and leaves its keys readable.
import type { Resource } from './resource';

export const ENCRYPTED = { why: 'it is SOPS-encrypted', limit: 'encrypted' } as const;

export function isEncrypted(text: string): boolean {
  return text.startsWith('ENC[');
}

export function isSealed({ body }: Resource): boolean {
  return body.sops !== undefined;
}
