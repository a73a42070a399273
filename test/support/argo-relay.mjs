// Runs inside a private network namespace, and joins some of its loopback ports to Unix sockets that lead outside.
// Usage: argo-relay.mjs SOCKET_FOLDER PORT...
import { connect, createServer } from 'node:net';
import { join } from 'node:path';

/** A server that passes each connection on to `target`. */
export function relayTo(target) {
  return createServer((incoming) => {
    const outgoing = connect(target);
    for (const socket of [incoming, outgoing])
      socket.on('error', () => [incoming, outgoing].map((end) => end.destroy()));
    incoming.pipe(outgoing).pipe(incoming);
  });
}

if (process.argv[1] === import.meta.filename) {
  const [folder, ...ports] = process.argv.slice(2);
  for (const port of ports) relayTo({ path: join(folder, port) }).listen(Number(port), '127.0.0.1');
}
