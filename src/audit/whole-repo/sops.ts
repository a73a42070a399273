// The job that looks for SOPS files in the clear. They leak whether or not anything applies them.
import { basename, dirname, join, relative } from 'node:path';
import type { Repo } from '../../gitops/repo';
import { compilePattern } from '../../kubernetes/crd/pattern';
import type { Written } from '../../model/written';
import { type SopsFile, clearFieldsOf, sopsInTheClear } from '../../rules/repo/sops-clear';
import { runRules } from '../../rules/run';
import { joinResults } from '../../model/report';
import { exists, listFiles, readText, statOf } from '../../sources/files';
import { nameIn } from '../../sources/tree';
import { CheckError, attempt } from '../../util/errors';
import { asObject, asString, isObject, objectsIn } from '../../util/json';
import { LIMITS } from '../../util/limits';
import { once } from '../../util/memoize';
import { parseDocuments } from '../../yaml/documents';
import { type Job, instantJob } from '../job';

const CONFIG = '.sops.yaml';
const MARKED_NAME = /\.(?:sops|enc)(?:\.\w+)?$/;
const CIPHERTEXT = 'ENC[AES256_GCM,';
const ASSIGNMENT = /^([\w.-]+)=(.*)$/;

/** `base` is the top folder of the base revision, when a change is under review. */
export function sopsJob({ tree, scope }: Repo, isExcluded: (name: string) => boolean, base?: string): Job {
  return instantJob('sops', () => {
    const patterns = new Map<string, string[]>();
    /** As `sops` finds it: the first rule that matches, of the nearest config. */
    const ruleFor = (path: string, folder = dirname(path)): string | undefined => {
      const config = join(folder, CONFIG);
      const rules = once(patterns, folder, () => creationRulesIn(textAt(config)));
      if (rules.length === 0) return folder === tree.root ? undefined : ruleFor(path, dirname(folder));
      return rules.find((rule) => compilePattern(rule)?.matcher(relative(folder, path)).find());
    };
    const files = listFiles(scope, undefined, tree.root)
      .filter(
        (path) => /\.(?:ya?ml|json|env)$/.test(path) && basename(path) !== CONFIG && !isExcluded(nameIn(tree, path)),
      )
      .flatMap((path) => {
        const [name, text] = [nameIn(tree, path), textAt(path) ?? ''];
        const old = base && textAt(join(base, relative(tree.root, path)));
        const rule = /\bSecret\b/.test(text) ? ruleFor(path) : undefined;
        const wasEncrypted = old?.includes(CIPHERTEXT) && documentsOf(old, name).some(isEncrypted);
        const sign = wasEncrypted ? 'history' : MARKED_NAME.test(name) ? 'name' : rule !== undefined && 'rule';
        if (!sign) return [];
        const file: SopsFile = {
          name,
          sign,
          documents: documentsOf(text, name),
          before: old ? documentsOf(old, name) : [],
        };
        return { ...file, rule };
      });
    const wasClear = ({ sign, before = [] }: SopsFile): boolean =>
      sign === 'rule' && before.some((old) => clearFieldsOf(old, sign).length > 0);
    const lax = new Set(files.filter(wasClear).map(({ rule }) => rule));
    return joinResults(
      files.map((file) =>
        runRules(
          [sopsInTheClear],
          { ...file, hasPrecedent: file.sign === 'rule' && (!base || lax.has(file.rule)) },
          file.name,
        ),
      ),
    );
  });
}

function textAt(path: string): string | undefined {
  const size = exists(path) && statOf(path).isFile() ? statOf(path).size : Infinity;
  return size <= LIMITS.fileBytes ? readText(path) : undefined;
}

function isEncrypted({ value }: Written): boolean {
  return value.sops !== undefined;
}

/** A rule without `path_regex` only says which key to use, whichever file `sops` is given. */
function creationRulesIn(text: string | undefined): string[] {
  const rules = documentsOf(text ?? '', CONFIG).flatMap(({ value }) => objectsIn(value.creation_rules));
  return rules.flatMap(({ path_regex: pattern }) => asString(pattern) ?? []);
}

/** None for a file that is no YAML: it is a template, or the build that reads it says so. */
function documentsOf(text: string, file: string): Written[] {
  if (file.endsWith('.env')) return [variablesOf(text, file)];
  const documents = attempt(() => parseDocuments(text, file));
  if (documents instanceof CheckError) return [];
  return documents
    .filter(({ value }) => isObject(value))
    .map(({ value, origin }) => ({ value: asObject(value), origin }));
}

function variablesOf(text: string, file: string): Written {
  const lines = text.split(/\r?\n/).map((line) => ASSIGNMENT.exec(line)?.slice(1) ?? []);
  const value = Object.fromEntries(lines.flatMap(([key, content]) => (key ? [[key, content]] : [])));
  return {
    value: 'sops_mac' in value ? { sops: {} } : value,
    origin: { file, lineOf: ([key]) => lines.findIndex(([name]) => name === key) + 1 },
  };
}
