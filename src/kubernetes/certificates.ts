import { X509Certificate } from 'node:crypto';

const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The certificates in a PEM text. A placeholder is none. */
export function certificatesIn(text: string): X509Certificate[] {
  return (text.match(PEM) ?? []).flatMap((pem) => {
    try {
      return [new X509Certificate(pem)];
    } catch {
      return [];
    }
  });
}

/** Whether a client that trusts `roots` accepts the chain that a server sends, leaf first. Dates are not judged. */
export function isTrusted(chain: readonly X509Certificate[], roots: readonly X509Certificate[]): boolean {
  const [first, ...rest] = chain;
  if (!first) return false;
  if (roots.some((root) => root.fingerprint256 === first.fingerprint256 || first.verify(root.publicKey))) return true;
  return rest[0] !== undefined && first.verify(rest[0].publicKey) && isTrusted(rest, roots);
}
