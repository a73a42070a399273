import { parseImage } from './image';

interface Database {
  readonly name: string;
  /** The last part of the repository of the images that hold it. */
  readonly images: readonly string[];
  /** Finds the major version in a tag. */
  readonly major: RegExp;
  readonly migration: string;
  /** Whether one major version starts on the files of another. */
  readonly reads: (written: string, running: string) => boolean;
  /** Tags from which it must go to the last release of their major version before it can leave that. */
  readonly tooOld?: RegExp;
  /** It refuses a data directory that another user owns. */
  readonly mustOwnFiles?: boolean;
}

const FIRST_NUMBER = /^v?(\d+)/;
const TWO_NUMBERS = /^v?(\d+\.\d+)/;
const POSTGRES_MIGRATION = 'It does not start on files of another major version: run pg_upgrade, or dump and restore';
const ONE_AT_A_TIME = 'It upgrades its files one major version at a time, and cannot go back';

const never = (): boolean => false;
const anyOlder = (written: string, running: string): boolean => Number(running) > Number(written);
const oneOlder = (written: string, running: string): boolean => Number(running) - Number(written) === 1;

/** Each release in the list must be run on the way to a later one. */
function through(...stops: number[]): Database['reads'] {
  return (written, running) =>
    anyOlder(written, running) && !stops.some((stop) => Number(written) < stop && stop < Number(running));
}

const DATABASES: readonly Database[] = [
  {
    name: 'PostgreSQL',
    images: ['postgres', 'postgresql', 'postgresql-repmgr', 'postgis'],
    major: /^v?(9\.\d|\d+)/,
    migration: POSTGRES_MIGRATION,
    reads: never,
    mustOwnFiles: true,
  },
  {
    name: 'PostgreSQL',
    images: ['timescaledb', 'timescaledb-ha', 'pgvector', 'pgvecto-rs'],
    major: /pg(\d+)/,
    migration: POSTGRES_MIGRATION,
    reads: never,
    mustOwnFiles: true,
  },
  {
    name: 'MySQL',
    images: ['mysql', 'mysql-server', 'percona', 'percona-server', 'percona-xtradb-cluster'],
    major: TWO_NUMBERS,
    reads: through(5.6, 5.7, 8.0, 8.4),
    migration: ONE_AT_A_TIME,
  },
  {
    name: 'MariaDB',
    images: ['mariadb', 'mariadb-galera'],
    major: FIRST_NUMBER,
    reads: anyOlder,
    migration: 'It needs a clean shutdown and mariadb-upgrade, and cannot go back',
  },
  {
    name: 'MongoDB',
    images: ['mongo', 'mongodb', 'mongodb-sharded', 'mongodb-community-server', 'percona-server-mongodb'],
    major: /^v?([34]\.\d|\d+)/,
    reads: through(3.4, 3.6, 4.0, 4.2, 4.4, 5, 6, 7, 8),
    migration: 'It starts only on files whose featureCompatibilityVersion is that of the major version before it',
  },
  {
    name: 'Elasticsearch',
    tooOld: /^(?:7\.(?:\d|1[0-6])|8\.(?:\d|1[0-7]))\b/,
    images: ['elasticsearch', 'elasticsearch-oss'],
    major: FIRST_NUMBER,
    reads: oneOlder,
    migration: ONE_AT_A_TIME,
  },
  { name: 'OpenSearch', images: ['opensearch'], major: FIRST_NUMBER, reads: oneOlder, migration: ONE_AT_A_TIME },
  { name: 'Cassandra', images: ['cassandra'], major: FIRST_NUMBER, reads: oneOlder, migration: ONE_AT_A_TIME },
  {
    name: 'InfluxDB',
    images: ['influxdb'],
    major: FIRST_NUMBER,
    reads: never,
    migration: 'Each major version has a storage format of its own',
  },
  {
    name: 'Neo4j',
    images: ['neo4j'],
    major: /^v?(\d)\b/,
    reads: never,
    migration: 'Its store has to be migrated with neo4j-admin',
  },
  {
    name: 'RabbitMQ',
    tooOld: /^3\.(?:\d|1[0-2])\b/,
    images: ['rabbitmq'],
    major: FIRST_NUMBER,
    reads: oneOlder,
    migration:
      'It starts only after the last release of the major version before it, with every stable feature flag enabled',
  },
];

export interface DatabaseVersion extends Pick<Database, 'name' | 'migration' | 'reads' | 'mustOwnFiles'> {
  readonly major: string;
  readonly isTooOld: boolean;
}

/** Undefined for any other image. Where the tag is `latest` or left out, `appVersion` tells the version, if given. */
export function databaseIn(image: string, appVersion = ''): DatabaseVersion | undefined {
  const { repository, tag = 'latest' } = parseImage(image);
  const database = DATABASES.find(({ images }) => images.includes(repository.slice(repository.lastIndexOf('/') + 1)));
  const version = tag === 'latest' ? appVersion : tag;
  const major = database?.major.exec(version)?.[1];
  return database && major ? { ...database, major, isTooOld: database.tooOld?.test(version) ?? false } : undefined;
}
