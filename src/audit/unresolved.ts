// How an audit speaks of the inputs that the repo does not show.
import type { UnresolvedInputs } from '../gitops/unresolved-inputs';
import type { Circumstances } from '../model/circumstances';
import { secretsOf } from '../model/known-secrets';
import { redactText } from '../model/redact-text';
import { listOf } from '../model/words';
import { CheckError } from '../util/errors';

/** An error that may quote a Secret's values, or be due to values that are unknown. */
export function explained(error: unknown, unresolved: UnresolvedInputs): unknown {
  if (!(error instanceof CheckError)) return error;
  const unknown = listOf(
    unresolved.unknown.map(({ what, why }) => `${what} (${why})`),
    3,
  );
  const message = redactText(error.message, [secretsOf({ fromSecrets: unresolved.secrets })]);
  return error.reworded(unknown ? `${message}. Unknown: ${unknown}` : message);
}

export function unknownValuesOf({ unknown, onlyVariables }: UnresolvedInputs): Circumstances['unknownValues'] {
  if (unknown.length === 0) return undefined;
  return onlyVariables ? 'variables' : 'keys';
}
