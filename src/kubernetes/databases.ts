import { parseImage } from './image';

interface Database {
  readonly name: string;
  /** The last part of the repository of the images that hold it. */
  readonly images: readonly string[];
  /** Finds the major version in a tag. */
  readonly major: RegExp;
  readonly migration: string;
}

const FIRST_NUMBER = /^v?(\d+)/;
const TWO_NUMBERS = /^v?(\d+\.\d+)/;
const POSTGRES_MIGRATION = 'It does not start on files of another major version: run pg_upgrade, or dump and restore';
const ONE_AT_A_TIME = 'It upgrades its files one major version at a time, and cannot go back';

const DATABASES: readonly Database[] = [
  {
    name: 'PostgreSQL',
    images: ['postgres', 'postgresql', 'postgresql-repmgr', 'postgis'],
    major: /^v?(9\.\d|\d+)/,
    migration: POSTGRES_MIGRATION,
  },
  {
    name: 'PostgreSQL',
    images: ['timescaledb', 'timescaledb-ha', 'pgvector', 'pgvecto-rs'],
    major: /pg(\d+)/,
    migration: POSTGRES_MIGRATION,
  },
  {
    name: 'MySQL',
    images: ['mysql', 'mysql-server', 'percona', 'percona-server', 'percona-xtradb-cluster'],
    major: TWO_NUMBERS,
    migration: ONE_AT_A_TIME,
  },
  {
    name: 'MariaDB',
    images: ['mariadb', 'mariadb-galera'],
    major: FIRST_NUMBER,
    migration: 'It needs a clean shutdown and mariadb-upgrade, and cannot go back',
  },
  {
    name: 'MongoDB',
    images: ['mongo', 'mongodb', 'mongodb-sharded', 'mongodb-community-server', 'percona-server-mongodb'],
    major: /^v?([34]\.\d|\d+)/,
    migration: 'It starts only on files whose featureCompatibilityVersion is that of the major version before it',
  },
  {
    name: 'Elasticsearch',
    images: ['elasticsearch', 'elasticsearch-oss'],
    major: FIRST_NUMBER,
    migration: ONE_AT_A_TIME,
  },
  { name: 'OpenSearch', images: ['opensearch'], major: FIRST_NUMBER, migration: ONE_AT_A_TIME },
  { name: 'Cassandra', images: ['cassandra'], major: FIRST_NUMBER, migration: ONE_AT_A_TIME },
  {
    name: 'InfluxDB',
    images: ['influxdb'],
    major: FIRST_NUMBER,
    migration: 'Each major version has a storage format of its own',
  },
  { name: 'Neo4j', images: ['neo4j'], major: /^v?(\d)\b/, migration: 'Its store has to be migrated with neo4j-admin' },
  {
    name: 'RabbitMQ',
    images: ['rabbitmq'],
    major: FIRST_NUMBER,
    migration: 'It starts only if every stable feature flag was enabled before',
  },
];

export interface DatabaseVersion extends Pick<Database, 'name' | 'migration'> {
  readonly major: string;
}

/** Undefined for any other image, and for a tag such as `latest` that tells no version. */
export function databaseIn(image: string): DatabaseVersion | undefined {
  const { repository, tag = '' } = parseImage(image);
  const database = DATABASES.find(({ images }) => images.includes(repository.slice(repository.lastIndexOf('/') + 1)));
  const major = database?.major.exec(tag)?.[1];
  return database && major ? { name: database.name, migration: database.migration, major } : undefined;
}
