// A kubeconfig's `exec`, run as Go's client runs it. The client library's own version tells the plugin nothing, hides
// its prompts, sets no time limit, and runs it for each request when the credential names no expiry.
import { basename, resolve } from 'node:path';
import { isatty } from 'node:tty';
import type { Cluster, User } from '@kubernetes/client-node/dist/config_types.js';
import { CheckError } from '../../util/errors';
import { type Json, type JsonObject, asObject, asString, objectsIn, stringsIn } from '../../util/json';
import { readBytes } from '../files';
import { MissingProgram, run } from '../process';

export interface CredentialPlugin {
  readonly exec: JsonObject;
  /** Of the kubeconfig that names it. */
  readonly folder: string;
  /** The cluster's extension `client.authentication.k8s.io/exec`. */
  readonly clusterConfig?: Json;
}

export type Credential = Pick<User, 'token' | 'certData' | 'keyData'>;

/** Gives the plugin's credential. It runs again only once that has expired, and never after it has failed. */
export function credentialsFrom(plugin: CredentialPlugin, cluster: Cluster): () => Promise<Credential> {
  let latest: Promise<Credential> | undefined;
  let expiry = Infinity;
  const renew = async (): Promise<Credential> => {
    expiry = Infinity;
    const status = await runPlugin(plugin, cluster);
    expiry = Date.parse(asString(status.expirationTimestamp) ?? '') || Infinity;
    const [certData, keyData] = [status.clientCertificateData, status.clientKeyData].map((pem) =>
      Buffer.from(asString(pem) ?? '').toString('base64'),
    );
    return { token: asString(status.token), certData, keyData };
  };
  return () => (latest = latest && Date.now() < expiry ? latest : renew());
}

/** The `status` of the ExecCredential that it prints. */
async function runPlugin({ exec, folder, clusterConfig }: CredentialPlugin, cluster: Cluster): Promise<JsonObject> {
  const command = asString(exec.command);
  if (!command) throw new CheckError("the kubeconfig's exec names no command");
  const name = `the credential plugin ${basename(command)}`;
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) throw new CheckError(`${name} needs a terminal`);

  const spec = {
    interactive,
    cluster: exec.provideClusterInfo === true ? describe(cluster, clusterConfig) : undefined,
  };
  const env = {
    ...Object.fromEntries(objectsIn(exec.env).map((entry) => [asString(entry.name) ?? '', asString(entry.value)])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion: exec.apiVersion, spec }),
  };
  const program = command === basename(command) ? command : resolve(folder, command);
  const { code, stdout } = await run(program, stringsIn(exec.args), { env, signsIn: { interactive } }).catch(
    (error: unknown) => {
      const hint = error instanceof MissingProgram && asString(exec.installHint);
      throw hint ? new MissingProgram(`${name} was not found. ${hint}`) : error;
    },
  );
  if (code !== 0) throw new CheckError(`${name} failed with exit code ${code}`);
  const status = statusIn(stdout.toString());
  if (!status.token && !status.clientCertificateData) throw new CheckError(`${name} printed no credential`);
  return status;
}

function describe(
  { server, tlsServerName, skipTLSVerify, caData, caFile, proxyUrl }: Cluster,
  config?: Json,
): JsonObject {
  return {
    server,
    'tls-server-name': tlsServerName,
    'insecure-skip-tls-verify': skipTLSVerify || undefined,
    'certificate-authority-data': caFile ? readBytes(caFile).toString('base64') : caData,
    'proxy-url': proxyUrl,
    config: config ?? null,
  };
}

function statusIn(output: string): JsonObject {
  try {
    return asObject(asObject(JSON.parse(output) as Json).status);
  } catch {
    // The parser's own message quotes the text, which may hold a token.
    return {};
  }
}
