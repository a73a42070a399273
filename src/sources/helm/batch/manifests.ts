import { expectedOnly } from '../../../util/errors';
import { type Json, asObject, isObject } from '../../../util/json';
import { parseYaml } from '../../../yaml/parse';

const SEPARATOR = /(?:^|\n)---\s*/;
const HOOKS = /^(?:(?:pre|post)-(?:install|delete|upgrade|rollback)|test|test-success)$/;
const HOOK_ANNOTATION = /^ +["']?helm\.sh\/hook["']?: *["']?([\w, -]+)/m;

/** The documents that Helm makes of what a template printed. It leaves out the notes, and some hooks. */
export function documentsIn(file: string, text: string, flags: readonly string[]): string[] {
  if (file.endsWith('NOTES.txt')) return [];
  return text
    .trim()
    .split(SEPARATOR)
    .map((document) => document.trim())
    .filter((document) => document !== '' && !isSkippedHook(document, flags));
}

function isSkippedHook(document: string, flags: readonly string[]): boolean {
  const head = document.includes('helm.sh/hook') ? /^metadata:[^]*?(?=^[^\s#]|(?![^]))/m.exec(document)?.[0] : '';
  const kinds = HOOK_ANNOTATION.exec(head ?? '')?.[1]?.split(',') ?? [];
  const isSkipped = (kind: string): boolean =>
    !HOOKS.test(kind) || flags.includes('--no-hooks') || (flags.includes('--skip-tests') && kind.startsWith('test'));
  return kinds.some((kind) => isSkipped(kind.trim().toLowerCase()));
}

/** Helm refuses a chart if a document is no YAML, or if the few fields that it reads have the wrong shape. */
export function isReadable(document: string): boolean {
  const isMap = (value: Json | undefined): boolean => isObject(value ?? {});
  const isScalar = (value: Json | undefined): boolean => typeof (value ?? '') !== 'object';
  try {
    const body = parseYaml(document, 'a rendered document');
    const { apiVersion, kind, metadata } = asObject(body);
    const { name, annotations } = asObject(metadata);
    return (
      [body, metadata, annotations].every(isMap) &&
      [apiVersion, kind, name, ...Object.values(asObject(annotations))].every(isScalar)
    );
  } catch (error) {
    expectedOnly(error);
    return false;
  }
}
