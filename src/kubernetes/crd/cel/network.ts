import { BlockList, SocketAddress, isIP } from 'node:net';
import type { Environment } from '@marcbachmann/cel-js';
import { isRequestUri } from '../formats';
import { Opaque } from './values';

/** CEL takes neither a zone nor an IPv4 address in IPv6 form. */
function isAddress(text: string): boolean {
  return isIP(text) !== 0 && !/%|^::ffff:.*\./i.test(text);
}

class Address extends Opaque {
  readonly family: 'ipv4' | 'ipv6';

  constructor(readonly text: string) {
    super();
    if (!isAddress(text)) throw new Error('ip() was given no address');
    this.family = isIP(text) === 4 ? 'ipv4' : 'ipv6';
  }

  key(): string {
    return new SocketAddress({ address: this.text, family: this.family }).address;
  }
}

function isCidr(text: string): boolean {
  const [, address = '', length] = /^(.*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  return isAddress(address) && Number(length) <= (isIP(address) === 4 ? 32 : 128);
}

class Cidr extends Opaque {
  readonly address: Address;
  readonly length: number;

  constructor(text: string) {
    super();
    if (!isCidr(text)) throw new Error('cidr() was given no network');
    const [address = '', length] = text.split('/');
    this.address = new Address(address);
    this.length = Number(length);
  }

  key(): string {
    return `${this.address.key()}/${this.length}`;
  }

  contains({ text, family }: Address): boolean {
    const subnet = new BlockList();
    subnet.addSubnet(this.address.text, this.length, this.address.family);
    return family === this.address.family && subnet.check(text, family);
  }

  covers(other: Cidr): boolean {
    return other.length >= this.length && this.contains(other.address);
  }
}

/** Split as RFC 3986 says. The WHATWG parser would drop a default port and add a path, which Go does not. */
class Url extends Opaque {
  readonly parts: Partial<Record<'scheme' | 'host' | 'path', string>>;

  constructor(readonly text: string) {
    super();
    if (!isRequestUri(text)) throw new Error('url() was given no URL');
    this.parts =
      /^(?:(?<scheme>[^:/?#]+):)?(?:\/\/(?:[^/?#]*@)?(?<host>[^/?#]*))?(?<path>[^?#]*)/.exec(text)?.groups ?? {};
  }

  key(): string {
    return this.text;
  }
}

export function registerNetworkTypes(environment: Environment): void {
  environment
    .registerType('IP', Address)
    .registerFunction('isIP(string): bool', isAddress)
    .registerFunction('ip(string): IP', (text: string) => new Address(text))
    .registerFunction('ip_isCanonical(string): bool', (text: string) => new Address(text).key() === text)
    .registerFunction('IP.family(): int', ({ family }: Address) => (family === 'ipv4' ? 4n : 6n))
    .registerType('CIDR', Cidr)
    .registerFunction('isCIDR(string): bool', isCidr)
    .registerFunction('cidr(string): CIDR', (text: string) => new Cidr(text))
    .registerFunction('CIDR.ip(): IP', (cidr: Cidr) => cidr.address)
    .registerFunction('CIDR.prefixLength(): int', (cidr: Cidr) => BigInt(cidr.length))
    .registerFunction('CIDR.containsIP(IP): bool', (cidr: Cidr, address: Address) => cidr.contains(address))
    .registerFunction('CIDR.containsIP(string): bool', (cidr: Cidr, text: string) => cidr.contains(new Address(text)))
    .registerFunction('CIDR.containsCIDR(CIDR): bool', (cidr: Cidr, other: Cidr) => cidr.covers(other))
    .registerFunction('CIDR.containsCIDR(string): bool', (cidr: Cidr, text: string) => cidr.covers(new Cidr(text)))
    .registerType('URL', Url)
    .registerFunction('isURL(string): bool', isRequestUri)
    .registerFunction('url(string): URL', (text: string) => new Url(text))
    .registerFunction('URL.getScheme(): string', ({ parts }: Url) => parts.scheme?.toLowerCase() ?? '')
    .registerFunction('URL.getHost(): string', ({ parts }: Url) => parts.host ?? '')
    .registerFunction('URL.getHostname(): string', ({ parts }: Url) => parts.host?.replace(/:\d*$|[[\]]/g, '') ?? '')
    .registerFunction('URL.getPort(): string', ({ parts }: Url) => /:(\d+)$/.exec(parts.host ?? '')?.[1] ?? '')
    .registerFunction('URL.getEscapedPath(): string', ({ parts }: Url) => encodeURI(decodeURI(parts.path ?? '')));
}
