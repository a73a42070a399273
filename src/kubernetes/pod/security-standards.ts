// The Pod Security Standards, as data. Versions are the minor versions of the policy.
import { type Json, asString, stringsIn } from '../../util/json';

export type Level = 'baseline' | 'restricted';

export interface Control {
  readonly level: Level;
  /** Where the field lies: below the pod's spec, below each container, or in either, with the container's winning. */
  readonly on: 'pod' | 'container' | 'both';
  /** `*` stands for each item of a list. */
  readonly field: string;
  /** Asked of each value that is set. */
  readonly allows: (value: Json, version: number) => boolean;
  /** What it must be set to, where leaving it out is not allowed. */
  readonly required?: string;
  readonly since?: number;
  /** From version 25, a pod with `os.name: windows` is exempt. */
  readonly linuxOnly?: boolean;
}

const oneOf =
  (...values: Json[]) =>
  (value: Json): boolean =>
    values.includes(value);

/** Each value with the first version that allows it. */
const allowedSince =
  (values: Record<string, number>) =>
  (value: Json, version: number): boolean =>
    Object.entries(values).some(([name, since]) => name === value && version >= since);

const DEFAULT_CAPABILITIES = [
  ...['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE'],
  ...['SETFCAP', 'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT'],
];

/** The same list is what a kubelet allows by default. */
export const isSafeSysctl = allowedSince({
  'kernel.shm_rmid_forced': 0,
  'net.ipv4.ip_local_port_range': 0,
  'net.ipv4.tcp_syncookies': 0,
  'net.ipv4.ping_group_range': 0,
  'net.ipv4.ip_unprivileged_port_start': 0,
  'net.ipv4.ip_local_reserved_ports': 27,
  'net.ipv4.tcp_keepalive_time': 29,
  'net.ipv4.tcp_fin_timeout': 29,
  'net.ipv4.tcp_keepalive_intvl': 29,
  'net.ipv4.tcp_keepalive_probes': 29,
  'net.ipv4.tcp_rmem': 32,
  'net.ipv4.tcp_wmem': 32,
});

const SELINUX_TYPES = { '': 0, container_t: 0, container_init_t: 0, container_kvm_t: 0, container_engine_t: 31 };

const HANDLERS = ['livenessProbe', 'readinessProbe', 'startupProbe', 'lifecycle.postStart', 'lifecycle.preStop'];

export const RESTRICTED_VOLUME_TYPES = new Set([
  ...['configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'image'],
  ...['persistentVolumeClaim', 'projected', 'secret'],
]);

const isConfined = oneOf('RuntimeDefault', 'Localhost');

type More = Pick<Control, 'required' | 'since' | 'linuxOnly'>;
const at =
  (level: Level) =>
  (on: Control['on'], field: string, allows: Control['allows'], more: More = {}): Control => ({
    level,
    on,
    field,
    allows,
    ...more,
  });
const [baseline, restricted] = [at('baseline'), at('restricted')];

export const CONTROLS: readonly Control[] = [
  ...['hostNetwork', 'hostPID', 'hostIPC'].map((field) => baseline('pod', field, oneOf(false))),
  baseline('pod', 'volumes.*.hostPath', () => false),
  baseline('pod', 'securityContext.sysctls.*.name', isSafeSysctl),
  baseline('container', 'ports.*.hostPort', oneOf(0)),
  baseline('container', 'securityContext.privileged', oneOf(false)),
  baseline('container', 'securityContext.capabilities.add.*', oneOf(...DEFAULT_CAPABILITIES)),
  baseline('container', 'securityContext.procMount', oneOf('Default')),
  baseline('both', 'securityContext.windowsOptions.hostProcess', oneOf(false)),
  baseline('both', 'securityContext.appArmorProfile.type', isConfined),
  baseline('both', 'securityContext.seLinuxOptions.type', allowedSince(SELINUX_TYPES)),
  baseline('both', 'securityContext.seLinuxOptions.user', oneOf('')),
  baseline('both', 'securityContext.seLinuxOptions.role', oneOf('')),
  baseline('both', 'securityContext.seccompProfile.type', isConfined, { since: 19 }),
  ...HANDLERS.flatMap((handler) =>
    ['httpGet', 'tcpSocket'].map((by) => baseline('container', `${handler}.${by}.host`, oneOf(''), { since: 34 })),
  ),

  restricted('both', 'securityContext.runAsNonRoot', oneOf(true), { required: 'true' }),
  restricted('both', 'securityContext.runAsUser', (user) => user !== 0, { since: 23 }),
  restricted('container', 'securityContext.allowPrivilegeEscalation', oneOf(false), {
    required: 'false',
    since: 8,
    linuxOnly: true,
  }),
  restricted('both', 'securityContext.seccompProfile.type', isConfined, {
    required: 'RuntimeDefault',
    since: 19,
    linuxOnly: true,
  }),
  restricted('container', 'securityContext.capabilities.add.*', oneOf('NET_BIND_SERVICE'), {
    since: 22,
    linuxOnly: true,
  }),
  restricted('container', 'securityContext.capabilities.drop', (names) => stringsIn(names).includes('ALL'), {
    required: '[ALL]',
    since: 22,
    linuxOnly: true,
  }),
];

/** Annotations that did the work of a field, by the start of their keys. */
export const ANNOTATION_CONTROLS = [
  {
    prefix: 'container.apparmor.security.beta.kubernetes.io/',
    allows: (value: Json) => /^(?:|runtime\/default|localhost\/.*)$/.test(asString(value) ?? ''),
  },
  ...['seccomp.security.alpha.kubernetes.io/pod', 'container.seccomp.security.alpha.kubernetes.io/'].map((prefix) => ({
    prefix,
    allows: (value: Json, version: number) => version >= 19 || value !== 'unconfined',
  })),
];
