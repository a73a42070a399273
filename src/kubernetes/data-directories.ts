// Where programs keep their data.
import { parseImage } from './image';

/**
 * The names of variables, flags and keys that say where the data is: `PGDATA`, `--storage.tsdb.path`, `path.data`.
 * Kafka's `log.dirs` holds its data, while a `LOG_DIR` holds mere logs.
 */
export const DATA_SETTING =
  /^(?:PGDATA|dir|dbpath|log\.dir)$|(?:^|_)log[._]dirs$|(?:data|storage|store|db|database|tsdb|wal|mnesia|uploads?|media)[._-]?(?:dir(?:ectory)?|path|folder|root|home|location|file)$|(?:^|[._-])(?:paths?[._-])?data$/i;

/** Names that may say where the data is, or something else: `JENKINS_HOME`, `DATABASE_URL`, a nested `path`. */
export const PATH_SETTING = /(?:home|path|prefix|dir(?:ectory)?|folder|root|location|url|uri|dsn)$/i;

/** Words that mark a setting, or its path, as one for something other than data. */
export const NOT_DATA =
  /log|te?mp|cache|conf|cert|tls|ssl|key|secret|plugin|sock|pid|backup|\.(?:ya?ml|json|toml|ini|sh)$/i;

/** A host's directories that pods mount to see or drive the node, and that hold no data of theirs. */
export const NODE_DIRECTORY =
  /^\/(?:$|(?:proc|sys|dev|run|tmp|etc|usr|lib|boot|opt\/cni|var\/(?:run|log|lib\/(?:kubelet|docker|containerd)))(?:\/|$))/;

/** A directory whose name says that its content can be made again. */
export const SCRATCH_DIRECTORY = /(?:^|[/._-])(?:tmp|temp|cache|scratch|logs?|transcode)(?:$|[/._-])/;

/** By the end of the image's repository: the setting that moves the directory, and its default. The first that fits counts. */
const IMAGE_DEFAULTS: readonly (readonly [RegExp, string, string])[] = [
  [/bitnami\w*\/postgresql(?:-repmgr)?$/, 'PGDATA', '/bitnami/postgresql/data'],
  [/bitnami\w*\/mysql$/, 'datadir', '/bitnami/mysql/data'],
  [/bitnami\w*\/mariadb(?:-galera)?$/, 'datadir', '/bitnami/mariadb/data'],
  [/bitnami\w*\/mongodb$/, 'dbpath', '/bitnami/mongodb/data/db'],
  [/(?:^|\/)(?:postgres|postgis|pgvector)$/, 'PGDATA', '/var/lib/postgresql/data'],
  [/(?:^|library\/|docker\.io\/)(?:mysql|mariadb)$/, 'datadir', '/var/lib/mysql'],
  [/(?:^|\/)mongo$/, 'dbpath', '/data/db'],
  [/(?:^|library\/|docker\.io\/|valkey\/)(?:redis|valkey)$/, 'dir', '/data'],
  [/grafana\/grafana(?:-oss|-enterprise)?$/, 'GF_PATHS_DATA', '/var/lib/grafana'],
];

/** From this major version on, the official PostgreSQL image has a directory for each. */
const POSTGRES_BY_VERSION = 18;

/** Where a well-known image keeps its data unless it is told otherwise. */
export function defaultDataDirectoryOf(image: string): { name: string; value: string } | undefined {
  const { repository, tag = '' } = parseImage(image);
  const [, name, value] = IMAGE_DEFAULTS.find(([pattern]) => pattern.test(repository)) ?? [];
  if (!name || !value) return undefined;
  const major = Number.parseInt(tag, 10);
  const isByVersion = /(?:^|\/)postgres$/.test(repository) && major >= POSTGRES_BY_VERSION;
  return { name, value: isByVersion ? `/var/lib/postgresql/${major}/docker` : value };
}
