import { type Resource, refOf, toResource } from '../model/resource';
import { CheckError } from '../util/errors';
import { asObject, isObject } from '../util/json';
import { lazy } from '../util/memoize';
import { splitDocuments } from './documents';
import { resourcesIn } from './manifests';
import { mayHaveAlias, parseYaml } from './parse';
import { parseSharingBlocks } from './shared-blocks';

/** From this size on, a document's body is parsed only if a rule reads it. */
const LARGE_DOCUMENT = 8_000;

/** The objects in Helm's output. Each one's origin is its template's path inside the chart. */
export function parseRendered(output: string): Resource[] {
  let file = 'the rendered manifests';
  return splitDocuments(output).flatMap((document) => {
    // A file of crds/ is printed whole, so its later documents have no comment of their own.
    const source = /^\s*# Source: [^/\n]*\/(.*)\n?/.exec(document.text);
    file = source?.[1]?.trim() ?? file;
    const text = document.text.slice(source?.[0].length);
    return resourcesOf(text, file);
  });
}

/** The objects in one file of a chart. */
export function parseRenderedFile(text: string, file: string): Resource[] {
  return splitDocuments(text).flatMap((document) => resourcesOf(document.text, file));
}

function resourcesOf(text: string, file: string): Resource[] {
  const deferred = text.length > LARGE_DOCUMENT ? deferredResource(text, file) : undefined;
  if (deferred) return [deferred];
  const value = parseYaml(text, file);
  if (value !== null && !(isObject(value) && (toResource(value) || Object.keys(value).length === 0))) {
    throw new CheckError('it renders a document without apiVersion and kind', { file });
  }
  return resourcesIn(value, { file }, text);
}

function deferredResource(text: string, file: string): Resource | undefined {
  // Each block runs up to the next line that starts a top-level key.
  const blocks = text.match(/^(?:apiVersion|kind|metadata):[^]*?(?=^[^\s#]|(?![^]))/gm)?.join('\n') ?? '';
  const head = mayHaveAlias(blocks) ? undefined : toResource(asObject(parseYaml(blocks, file)));
  if (!head?.name || head.kind.endsWith('List')) return undefined;
  const parsed = lazy(() => asObject(parseSharingBlocks(text, file)));
  return {
    ...refOf(head),
    head: head.body,
    text,
    origin: { file },
    get body() {
      return parsed();
    },
  };
}
