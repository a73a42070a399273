import { REDACTED } from '../model/secrets';

/** What YAML parsers quote of their input: js-yaml, and Go's in Helm and Kustomize. */
const PARSED_TEXT = [
  /(?<=(?:unidentified alias|undeclared tag handle|declared suffix for) )".*"/g,
  /(?<=(?:tag|with|for) )!<.*>/g,
  /(?<=(?:cannot contain such characters|is malformed): ).*/g,
  /(?<=anchor )'.*?'/g,
  /(?<=cannot (?:decode|unmarshal) \S+ )`.*`/g,
  /(?<=(?:invalid map key|invalid Yaml document separator|unsupported map key of type): ).*/g,
];

/** A parser's complaint without the text that it stumbled on. That is often a password: `*` starts an alias, `!` a tag. */
export function withoutParsedText(complaint: string): string {
  return PARSED_TEXT.reduce((text, pattern) => text.replace(pattern, REDACTED), complaint);
}
