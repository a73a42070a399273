/** What is known about deprecations, and the versions and date to judge them by. */
export interface Knowledge {
  /** Components' versions by project name, from `--target` and from pins. */
  readonly versions: ReadonlyMap<string, string>;
  /** `2026-07-28`. */
  readonly today: string;
}

export interface KnowledgeInput {
  /** The user's registry files, which add to the built-in entries or override them. */
  readonly registryFiles?: readonly { file: string; text: string }[];
  readonly versions?: ReadonlyMap<string, string>;
  readonly today: string;
}

export function knowledgeOf({ versions = new Map(), today }: KnowledgeInput): Knowledge {
  return { versions, today };
}
