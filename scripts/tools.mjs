// The real programs that the demo and the tests run. They live in the ignored folder .tools/.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '..');
const FOLDER = join(ROOT, '.tools');

/** By folder: what to install from conda-forge, and a program that shows that it is there. */
const CONDA = {
  helm4: { program: 'helm', packages: ['kubernetes-helm=4.2.0'] },
  helm3: { program: 'helm', packages: ['kubernetes-helm=3.19.0'] },
  helmfile: { program: 'helmfile', packages: ['helmfile=1.5.2'] },
  kubernetes: { program: 'kube-apiserver', packages: ['kubernetes-server=1.34.3', 'kubernetes-client=1.34.3', 'etcd'] },
  kustomize: { program: 'kustomize', packages: ['kustomize=5.8.1'] },
  flux: { program: 'flux', packages: ['flux=2.8.8'] },
  argocd: { program: 'argocd', packages: ['argocd-cli=3.4.3', 'redis-server'] },
  actionlint: { program: 'actionlint', packages: ['actionlint'] },
  shells: { program: 'fish', packages: ['zsh', 'fish', 'shellcheck'] },
};

/** By program: the Debian package that has it. These need system libraries, so they are installed, as root. */
const SYSTEM = { chromium: 'chromium', ip: 'iproute2' };

export function binFolder(name) {
  return join(FOLDER, name, 'bin');
}

/** A PATH that starts with the test programs; `helm` is Helm 4. */
export function pathWithTools() {
  return [...Object.keys(CONDA).map(binFolder), binFolder('registry/usr'), process.env.PATH].join(delimiter);
}

export function findOnPath(program) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
}

export function installConda(name, { program, packages } = CONDA[name]) {
  if (existsSync(join(binFolder(name), program))) return;
  const prefix = join(FOLDER, name);
  rmSync(prefix, { recursive: true, force: true });
  const args = ['create', '--quiet', '--yes', '--prefix', prefix, '--override-channels', '-c', 'conda-forge'];
  install(packages.join(' '), 'micromamba', [...args, ...packages]);
}

/** The folder with kube-apiserver of any release that conda-forge has, such as `1.29`. */
export function apiServerFolder(version) {
  const name = `kubernetes-${version}`;
  installConda(name, { program: 'kube-apiserver', packages: [`kubernetes-server=${version}`] });
  return binFolder(name);
}

export function installTestTools() {
  for (const name of Object.keys(CONDA)) installConda(name);
  unpackRegistry();
  const missing = Object.keys(SYSTEM).filter((program) => !findOnPath(program));
  if (missing.length === 0) return;
  const packages = missing.map((program) => SYSTEM[program]);
  install(packages.join(' '), 'apt-get', ['update']);
  install(packages.join(' '), 'apt-get', ['install', '--yes', '--no-install-recommends', ...packages]);
}

/** Debian's package would start a service, so it is only unpacked. That needs no root. */
function unpackRegistry() {
  if (findOnPath('docker-registry') || existsSync(join(binFolder('registry/usr'), 'docker-registry'))) return;
  const cwd = join(FOLDER, 'registry');
  mkdirSync(join(cwd, 'lists/partial'), { recursive: true });
  const privateState = ['-o', `Dir::State::Lists=${cwd}/lists`, '-o', `Dir::Cache=${cwd}`];
  install('docker-registry', 'apt-get', [...privateState, 'update'], cwd);
  install('docker-registry', 'apt-get', [...privateState, 'download', 'docker-registry'], cwd);
  install('docker-registry', 'dpkg', ['--extract', readdirSync(cwd).find((file) => file.endsWith('.deb')), '.'], cwd);
}

function install(what, program, args, cwd) {
  console.error(`Installing ${what} (${program})`);
  const { status, error, stderr } = spawnSync(program, args, { cwd, encoding: 'utf8' });
  if (status === 0) return;
  const why = error ? `${program} is not on PATH` : stderr.trim().split('\n').at(-1);
  console.error(`Could not install ${what}: ${why}`);
  process.exit(2);
}
