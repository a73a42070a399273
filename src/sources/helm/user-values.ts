import { type UserValues, type ValuesInput, type ValuesLayer, mergeValues } from '../../model/values';
import { groupBy } from '../../util/collections';
import { CheckError } from '../../util/errors';
import { type Json, type JsonObject, asObject, isObject } from '../../util/json';
import { lazy } from '../../util/memoize';
import { type FieldPath, formatPath } from '../../util/path';
import { withoutQuotedInput, wordsOf } from '../../values/quotations';
import { withFiles } from '../../yaml/chart-values';
import { parseDocuments } from '../../yaml/documents';
import { formatJsonAsYaml } from '../../yaml/format';
import { decodeText } from '../../yaml/text';
import { download } from '../download';
import { displayName, readBytes } from '../files';
import { outputOf } from '../process';
import { scratchFile } from '../scratch';
import { writeChart } from './chart-files';
import { helmInUse, helmProgram } from './program';

type FlagInput = Extract<ValuesInput, { kind: 'flag' }>;

export interface ResolvedValues extends UserValues {
  /** The same values as flags for Helm. Files are passed untouched. */
  readonly helmArgs: readonly string[];
}

export async function resolveValues(inputs: readonly ValuesInput[] = []): Promise<ResolvedValues> {
  const files = await Promise.all(inputs.filter((input) => input.kind !== 'flag').map(readLayers));
  const flags = inputs.filter((input) => input.kind === 'flag');
  const layers = files.flatMap((file) => file.layers);
  const helmArgs = [...files.map((file) => `--values=${file.copy}`), ...flags.map(flagArgument)];
  if (flags.length === 0) return { merged: mergeAll(files), layers, helmArgs };

  const [merged, ...flagLayers] = await Promise.all([mergedByHelm(helmArgs), ...layersOfFlags(flags)]);
  return { merged, layers: [...layers, ...flagLayers], helmArgs };
}

/** A file of values for Helm's `--values`. */
export function valuesFile(values: JsonObject): string {
  return scratchFile('values.json', formatJsonAsYaml(values));
}

async function readLayers(
  input: Exclude<ValuesInput, FlagInput>,
): Promise<{ values: JsonObject; layers: ValuesLayer[]; copy: string }> {
  if (input.kind === 'inline')
    return { values: input.values, layers: [input, ...(input.layers ?? [])], copy: valuesFile(input.values) };
  const bytes = input.content ?? (/^https?:\/\//.test(input.path) ? await download(input.path) : readBytes(input.path));
  const file = displayName(input.path);
  const documents = parseDocuments(decodeText(bytes), file);
  // Helm 4 merges a file's documents, and Helm 3 reads only the first.
  const read = documents.length > 1 && (await helmInUse()) === 'helm3' ? documents.slice(0, 1) : documents;
  const layers = read.map(({ value, origin, line }) => {
    if (!isObject(value)) throw new CheckError('values must be a map of keys', { file, line });
    return { values: value, origin };
  });
  // A pipe can be read only once, and Helm splits a path at its commas.
  const copy = scratchFile('values.yaml', bytes);
  originals.set(copy, file);
  return { values: mergeAll(layers), layers, copy };
}

const originals = new Map<string, string>();

/** Helm's complaint about a copy of a values file, reworded for the file that the user gave. */
export function withUsersFileNames(message: string): string {
  return [...originals].reduce((text, [copy, file]) => text.replaceAll(copy, () => file), message);
}

function mergeAll(parts: readonly { values: JsonObject }[]): JsonObject {
  return parts.map((part) => part.values).reduce(mergeValues, {});
}

function flagArgument({ flag, expression }: FlagInput): string {
  return `--${flag}=${expression}`;
}

/** Flags that are written in one file make one layer, located at the flag that starts with the key. */
function layersOfFlags(flags: readonly FlagInput[]): Promise<ValuesLayer>[] {
  return [...groupBy(flags, (flag) => flag.location?.file)].map(async ([file, group]) => {
    const lineOf = (path: FieldPath): number | undefined =>
      (group.findLast(({ expression }) => expression.startsWith(formatPath(path))) ?? group[0]).location?.line;
    return {
      values: await mergedByHelm(group.map(flagArgument)),
      origin: file === undefined ? undefined : { file, lineOf },
    };
  });
}

const echoChart = lazy(() => {
  const files = {
    'Chart.yaml': 'apiVersion: v2\nname: echo\nversion: 1.0.0\n',
    'templates/echo.yaml': 'values: {{ toJson .Values | b64enc }}\n',
  };
  return writeChart(
    withFiles({ name: 'echo', version: '1.0.0', metadata: {}, files: new Map(), subcharts: [] }, files),
  );
});

/** The grammar of `--set` is Helm's, so Helm reads it: through a chart that prints its values. */
async function mergedByHelm(args: readonly string[]): Promise<JsonObject> {
  const output = await outputOf('could not read the values', helmProgram(), ['template', echoChart(), ...args]).catch(
    (error: unknown) => {
      throw error instanceof CheckError
        ? error.reworded(withoutFlagValues(withUsersFileNames(error.message), args))
        : error;
    },
  );
  const encoded = /^values: (\S+)\n/m.exec(output)?.[1];
  if (!encoded) throw new CheckError('could not read the values: Helm printed nothing');
  return asObject(JSON.parse(Buffer.from(encoded, 'base64').toString()) as Json);
}

/** Helm quotes the part of a flag that it cannot parse, which may be a piece of a password with a comma in it. */
function withoutFlagValues(message: string, args: readonly string[]): string {
  const keys = args.flatMap((arg) => /^--set[\w-]*=([\w.\\/[\]-]*)/.exec(arg)?.[1] ?? []);
  return withoutQuotedInput(message, new Set(keys.flatMap(wordsOf)));
}
