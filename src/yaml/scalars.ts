// Helm and kubectl read YAML with Go's library, whose plain scalars follow neither YAML 1.1 nor 1.2 exactly.

const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const NULL = /^(?:|~|null|Null|NULL)$/;
const PREFIXED_INTEGER = /^([-+]?)0(?:x[\da-f]+|o[0-7]+|b[01]+)$/i;
const BARE_OCTAL = /^[-+]?0[0-7]+$/;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;

/** What an unquoted scalar means to Kubernetes' tools. */
export function resolvePlainScalar(text: string): string | number | boolean | null {
  if (/^[-+.\d]/.test(text)) return resolveNumber(text.replaceAll('_', '')) ?? text;
  if (text.length > 5) return text;
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  return FALSE.test(text) ? false : text;
}

function resolveNumber(digits: string): number | undefined {
  if (PREFIXED_INTEGER.test(digits))
    return digits.startsWith('-') ? -Number(digits.slice(1)) : Number(digits.replace('+', ''));
  if (BARE_OCTAL.test(digits)) return parseInt(digits, 8);
  // A commit hash such as 123e4567 overflows, and stays text.
  return DECIMAL.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}
