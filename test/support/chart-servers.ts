import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { temporaryFolder } from './files';
import { HELM, eventually, freePorts, startServer, succeed } from './programs';

export async function packageChart(chart, destination = temporaryFolder()) {
  const before = new Set(readdirSync(destination));
  await succeed(HELM.helm4, ['package', chart, '--destination', destination]);
  return join(
    destination,
    readdirSync(destination).find((file) => !before.has(file)),
  );
}

/** A Helm repository on loopback that holds the given chart folders. `login` is `user:password`. */
export async function startHelmRepository(charts, { login = undefined } = {}) {
  const folder = temporaryFolder();
  if (charts.length > 0) await succeed(HELM.helm4, ['package', ...charts, '--destination', folder]);
  await succeed(HELM.helm4, ['repo', 'index', folder]);
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push({ url, authorization: headers.authorization });
    const file = join(folder, basename(decodeURIComponent(url)));
    if (login && headers.authorization !== `Basic ${btoa(login)}`) response.writeHead(401).end();
    else if (existsSync(file) && /\.(tgz|yaml)$/.test(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    folder,
    requests,
    stop: () => server.close().closeAllConnections(),
  };
}

/** Debian's docker-registry on loopback, with the given chart folders under `url`. Pulling needs `--plain-http`. */
export async function startOciRegistry(charts, { htpasswd = undefined, pushFlags = [] } = {}) {
  const [port] = await freePorts(1);
  const folder = temporaryFolder({
    'config.yml': {
      version: 0.1,
      storage: { inmemory: {} },
      http: { addr: `127.0.0.1:${port}` },
      ...(htpasswd && { auth: { htpasswd: { realm: 'test', path: 'htpasswd' } } }),
    },
    htpasswd: htpasswd ?? '',
  });
  const server = startServer('docker-registry', ['serve', 'config.yml'], { cwd: folder });
  await eventually(
    'the registry',
    () => (server.assertRunning(), fetch(`http://127.0.0.1:${port}/v2/`).catch(() => false)),
  );
  const url = `oci://127.0.0.1:${port}/charts`;
  for (const chart of charts)
    await succeed(HELM.helm4, ['push', await packageChart(chart), url, '--plain-http', ...pushFlags]);
  return { url, stop: () => server.stop() };
}
