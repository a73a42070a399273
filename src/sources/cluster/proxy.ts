// Go's reading of the proxy variables, which Helm follows. npm's libraries take no address ranges, and clusters need them.
import { BlockList, isIP } from 'node:net';

/** The proxy through which a server is reached, if any. This machine itself never is. */
export function proxyFor(server: string, env = process.env): string | undefined {
  const { protocol, hostname, port } = new URL(server);
  const isSecure = protocol === 'https:';
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const proxy = variable(isSecure ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const host = hostname.replace(/^\[|\]$/g, '');
  const exempt = ['127.0.0.0/8', '::1', ...variable('NO_PROXY').toLowerCase().split(',')];
  const isExempt = (entry: string): boolean => covers(entry.trim(), host, port || (isSecure ? '443' : '80'));
  if (!proxy || host === 'localhost' || exempt.some(isExempt)) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** An entry is `*`, a range, or an address or a domain with perhaps a port. `.example.com` means its subdomains alone. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, name = entry, onlyPort = port] = (!isIP(entry) && /^\[?(.*?)\]?:(\d+)$/.exec(entry)) || [];
  if (!name || onlyPort !== port) return false;
  if (isIP(host)) return isInRange(host, name);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function isInRange(host: string, range: string): boolean {
  const [family, allBits] = isIP(host) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const [, address = '', bits = allBits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  if (isIP(address) !== isIP(host) || Number(bits) > allBits) return false;
  const list = new BlockList();
  list.addSubnet(address, Number(bits), family);
  return list.check(host, family);
}
