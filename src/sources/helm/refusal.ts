import { CheckError } from '../../util/errors';

/** Helm will not take the values or the chart's make-up. That is bad input in a real render, and an answer in a probe. */
export class RenderRefused extends CheckError {}

/** A chart's own `fail` or `required`, whose text is free. */
const CHART_SAYS_NO = /^execution error at \(/;

/** The machine gave out. Helm may well name a template when it does. */
const MACHINE_FAULT =
  /out of memory|cannot allocate memory|no space left|too many open files|input\/output error|resource temporarily unavailable|permission denied|no such file or directory|signal: killed|dial tcp|connection re(?:set|fused)|context (?:canceled|deadline exceeded)/i;

const CHART_FAULT =
  /\/templates\/|values don't meet|requires kubeVersion|unable to build kubernetes objects|error (?:parsing|converting|unmarshaling)|type mismatch|library charts are not installable/;

const BAD_INPUT = /^failed (?:to parse|parsing) |missing in charts\/ directory|^validation: /;

/** Who is to blame for a failed `helm template`. Whatever is not known to be a refusal is the fault of the setup. */
export function causeOf(exitCode: number, complaint: string): 'chart' | 'input' | 'setup' {
  if (exitCode !== 1) return 'setup';
  if (CHART_SAYS_NO.test(complaint)) return 'chart';
  if (MACHINE_FAULT.test(complaint)) return 'setup';
  if (BAD_INPUT.test(complaint)) return 'input';
  return CHART_FAULT.test(complaint) ? 'chart' : 'setup';
}
