import { expect, test } from 'vitest';
import { proxyFor } from '../../src/sources/cluster/proxy';

const PROXY = 'http://proxy.example.com:3128';

test.each([
  ['https://api.example.com', '', true],
  ['https://api.example.com', '*', false],
  ['https://api.example.com', 'other.org, EXAMPLE.com', false],
  ['https://example.com', 'example.com', false],
  ['https://notexample.com', 'example.com', true],
  ['https://example.com', '.example.com', true],
  ['https://api.example.com', '*.example.com', false],
  ['https://api.example.com', 'example.com:443', false],
  ['https://api.example.com:6443', 'example.com:443', true],
  ['https://192.0.2.7:6443', '192.0.2.0/24', false],
  ['https://192.0.2.7:6443', '192.0.2.7:6443', false],
  ['https://192.0.2.7', '192.0.2.128/25,2.7,192.0.2.0/99,::/0', true],
  ['https://[2001:db8::7]', '2001:db8::/32', false],
  ['https://[2001:db8::7]:6443', '[2001:db8::7]:6443', false],
  ['https://[2001:db8::7]', '2001:db8::7', false],
  ['https://localhost:6443', '', false],
  ['https://127.0.0.2', '', false],
  ['https://[::1]', '', false],
])('%s under NO_PROXY=%s goes through the proxy: %s', (server, NO_PROXY, isProxied) => {
  expect(proxyFor(server, { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(isProxied ? PROXY : undefined);
});

test('each scheme has its variable, in either case, and the proxy may lack a scheme', () => {
  expect(proxyFor('https://api.example.com', { HTTP_PROXY: PROXY })).toBeUndefined();
  expect(proxyFor('http://api.example.com', { http_proxy: 'proxy.example.com:3128' })).toBe(PROXY);
  expect(proxyFor('https://api.example.com', { HTTPS_PROXY: PROXY, https_proxy: 'other' })).toBe(PROXY);
});
