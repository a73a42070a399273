// What the gate StrictIPCIDRValidation refuses in an address or a CIDR block that older servers took.
import { isIP } from 'node:net';
import { type Check, fields, withGate } from './checks';
import { ipVersionOf, text } from './formats';

const unambiguous = text((written) => {
  const [address = '', bits] = written.trim().split('/');
  if (!ipVersionOf(address)) return undefined;
  if (!isIP(address) || /^0\d/.test(bits ?? '')) return 'must not have leading zeros';
  const binary = bitsOf(address);
  if (/^0{80}1{16}/.test(binary)) return 'must not be an IPv4-mapped IPv6 address';
  return bits !== undefined && binary.slice(Number(bits)).includes('1')
    ? 'must not have bits set beyond the prefix length'
    : undefined;
});

export function strictAddresses(...patterns: readonly string[]): Check {
  return withGate('StrictIPCIDRValidation', fields(patterns, unambiguous));
}

function bitsOf(address: string): string {
  const binary = (parts: readonly string[], radix: number, width: number): string =>
    parts.map((part) => parseInt(part, radix).toString(2).padStart(width, '0')).join('');
  const groups = (half: string): string =>
    half
      .split(':')
      .filter(Boolean)
      .map((group) => (group.includes('.') ? binary(group.split('.'), 10, 8) : binary([group], 16, 16)))
      .join('');
  const [head = '', tail] = address.split('::').map(groups);
  return tail === undefined ? head : head + tail.padStart(128 - head.length, '0');
}
