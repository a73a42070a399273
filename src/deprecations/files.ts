import { posix } from 'node:path';
import type { NotChecked } from '../model/finding';
import type { Resource } from '../model/resource';
import { CheckError } from '../util/errors';
import { type Json, asObject, isObject } from '../util/json';
import { type Origin, originBelow } from '../util/location';
import type { FieldPath } from '../util/path';
import { type DocumentText, splitDocuments } from '../yaml/documents';
import { looksLikeManifest, resourcesIn } from '../yaml/manifests';
import { parseYaml } from '../yaml/parse';
import { originOf } from '../yaml/positions';
import { isKustomization } from './installs/lookup';
import type { Document, TextFile } from './inventory';

/** An origin that also knows where in its file's text it lies, so that the text can be changed. */
export interface FileOrigin extends Origin {
  readonly document: DocumentText;
  readonly prefix: FieldPath;
}

export interface UserFile extends TextFile {
  /** The user named it, so its name need not tell what it is. */
  readonly named?: boolean;
}

export interface FilesInventory {
  readonly resources: Resource[];
  readonly documents: Document[];
  readonly scripts: TextFile[];
  /** Documents that were meant as manifests or values, and cannot be parsed. */
  readonly unparsed: (NotChecked & TextFile)[];
}

export function isFileOrigin(origin: Origin): origin is FileOrigin {
  return 'document' in origin;
}

const DATA_FILE = /\.(?:ya?ml|json)$/i;
const SCRIPT_FILE =
  /\.(?:sh|bash|zsh|ps1|py|lua|mk|just|env|groovy)$|^\.?(?:make|just|tilt|jenkins|docker|container)file/i;
const PROSE_OR_CODE =
  /\.(?:mdx?|rst|adoc|html?|go|[jt]sx?|[cm]js|rs|java|rb|tf|cue|(?:json|lib)sonnet|jsonnet|patch|diff|snap|golden|log|lock|svg|png|jpe?g|gif|t?gz|zip)$/i;
/** Other programs' files have an apiVersion too, such as Talos' `v1alpha1`. */
const API_VERSION = /\/|^v1$/;
export const TEMPLATE_MARK = /\{\{|\{%|^\s*\$\{\w+\}\s*$/m;

/** Whether a file in a folder is worth opening. */
export function mayMatter(file: string): boolean {
  return !PROSE_OR_CODE.test(file) && !file.endsWith('lock.json');
}

/** Sorts the user's files into objects, other documents and scripts. */
export function inventoryOfFiles(files: readonly UserFile[]): FilesInventory {
  const parts = files.map(readParts);
  return {
    resources: parts.flatMap((part) => part.resources),
    documents: parts.flatMap((part) => part.documents),
    scripts: parts.flatMap((part) => part.scripts),
    unparsed: parts.flatMap((part) => part.unparsed),
  };
}

function readParts({ file, text, named }: UserFile): FilesInventory {
  const parts: FilesInventory = { resources: [], documents: [], scripts: [], unparsed: [] };
  const isScript = SCRIPT_FILE.test(posix.basename(file)) || text.startsWith('#!');
  const isData = !isScript && (DATA_FILE.test(file) || named === true || /^apiVersion:/m.test(text));
  for (const document of isData ? splitDocuments(text) : []) {
    try {
      const origin = { ...originOf(document.text, file, document.line), document, prefix: [] };
      const found = contentOf(parseYaml(document.text, file, document.line), origin, document.text);
      if (Array.isArray(found)) found.forEach((resource) => parts.resources.push(resource));
      else parts.documents.push(found);
    } catch (error) {
      if (!(error instanceof CheckError)) throw error;
      // A template is not YAML until it is rendered, which is no fault of the file.
      const isTemplate = !named && TEMPLATE_MARK.test(document.text);
      const why = isTemplate ? 'it is a template; render it, and scan the result' : error.message;
      const matters =
        looksLikeManifest(document.text) ||
        (DATA_FILE.test(file) && (named || (!isTemplate && /values/.test(posix.basename(file)))));
      if (matters)
        parts.unparsed.push({
          what: file,
          why,
          limit: isTemplate ? 'undecidable' : undefined,
          file,
          text: document.text,
        });
    }
  }
  // A registry file spells every name that it lists, and relies on none.
  if (parts.documents.some(({ value }) => 'registryVersion' in asObject(value))) return parts;
  // CI jobs, task files and kustomizations are YAML, and hold commands and versions.
  const isWorkflow = parts.resources.every(
    (resource) => isKustomization(resource) || !API_VERSION.test(resource.apiVersion),
  );
  if (isScript || (isWorkflow && text.trim() !== '' && (isData || /\.ya?ml\./.test(file))))
    parts.scripts.push({ file, text });
  return parts;
}

function contentOf(value: Json, origin: FileOrigin, text?: string): Resource[] | Document {
  const { kind, items, apiVersion } = asObject(value);
  const list = Array.isArray(value) ? value : kind === 'List' && Array.isArray(items) ? items : undefined;
  const resources = list
    ? list.flatMap((item, index) => {
        const steps = Array.isArray(value) ? [index] : ['items', index];
        const below = {
          ...originBelow(origin, steps),
          document: origin.document,
          prefix: [...origin.prefix, ...steps],
        };
        const found = isObject(item) ? contentOf(item, below) : [];
        return Array.isArray(found) ? found : [];
      })
    : resourcesIn(value, origin, text);
  return resources.length > 0 || (list && apiVersion) ? resources : { value, origin };
}
