import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** The Encoding Standard's "decode": UTF-8, unless a byte order mark says UTF-16. Go's YAML reader does the same. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8');
}
