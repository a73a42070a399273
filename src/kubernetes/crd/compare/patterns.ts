// Whether one pattern accepts all that another does. RE2 has no backreferences, so that can be decided: both compiled
// programs run side by side on every kind of character, until one accepts alone or no new pair of states turns up.
import { unique, uniqueBy } from '../../../util/collections';
import { compilePattern } from '../pattern';

/** RE2's compiled form, as in Go's regexp/syntax. */
interface Program {
  readonly start: number;
  readonly inst: readonly Instruction[];
}

interface Instruction {
  readonly op: number;
  readonly out: number;
  readonly arg: number;
  /** One character, or the bounds of ranges. */
  readonly runes: Iterable<number>;
  matchRune(rune: number): boolean;
}

const OP = { alt: 1, altMatch: 2, capture: 3, assertion: 4, match: 6, nop: 7, firstRune: 8 };
const AT = { lineStart: 1, lineEnd: 2, textStart: 4, textEnd: 8, wordBoundary: 16, noWordBoundary: 32 };
const NO_CHARACTER = -1;
const NEWLINE = 10;
/** All of ASCII, and the two characters beyond it that are another case of an ASCII letter. */
const ALWAYS_TRIED = [...Array(128).keys(), 0x17f, 0x212a];
const MOST_STEPS = 50_000;

/** The instructions that wait for the next character. A pattern is not anchored, so one match settles it. */
type State = readonly number[] | 'matched';

interface Position {
  readonly wide: State;
  readonly narrow: State;
  readonly previous: number;
}

const decided = new Map<string, boolean>();

/** False too when Go would refuse either pattern, or when they are too intricate to tell. */
export function acceptsAllOf(wide: string, narrow: string): boolean {
  const id = JSON.stringify([wide, narrow]);
  const [widePattern, narrowPattern] = [compilePattern(wide), compilePattern(narrow)];
  if (!widePattern || !narrowPattern) return false;
  const answer = decided.get(id) ?? includes(widePattern.re2().prog as Program, narrowPattern.re2().prog as Program);
  decided.set(id, answer);
  return answer;
}

function includes(wide: Program, narrow: Program): boolean {
  const characters = [NO_CHARACTER, ...kindsOfCharacter([...wide.inst, ...narrow.inst])];
  const positions = new Map<string, Position>([['', { wide: [], narrow: [], previous: NO_CHARACTER }]]);
  for (const from of positions.values()) {
    if (positions.size * characters.length > MOST_STEPS) return false;
    for (const next of characters) {
      const to = {
        wide: step(wide, from.wide, from.previous, next),
        narrow: step(narrow, from.narrow, from.previous, next),
        previous: next,
      };
      if (to.wide === 'matched') continue;
      if (next === NO_CHARACTER && to.narrow === 'matched') return false;
      if (next !== NO_CHARACTER)
        positions.set(JSON.stringify([to.wide, to.narrow, surroundings(next, NO_CHARACTER)]), to);
    }
  }
  return true;
}

/** One character for each way in which the instructions can treat one. */
function kindsOfCharacter(instructions: readonly Instruction[]): number[] {
  const readers = instructions.filter(({ op }) => op >= OP.firstRune);
  const named = unique(readers.flatMap(({ runes }) => [...runes])).flatMap(withOtherCases);
  const edges = unique([...ALWAYS_TRIED, ...named].flatMap((rune) => [rune, rune + 1]));
  return uniqueBy(
    edges.filter((rune) => rune <= 0x10ffff),
    (rune) => [surroundings(rune, NO_CHARACTER), ...readers.map((reader) => Number(reader.matchRune(rune)))].join(),
  );
}

function withOtherCases(rune: number): number[] {
  const character = String.fromCodePoint(rune);
  return [character, character.toLowerCase(), character.toUpperCase()].map((each) => each.codePointAt(0) ?? rune);
}

function step({ start, inst }: Program, state: State, previous: number, next: number): State {
  if (state === 'matched') return state;
  const here = surroundings(previous, next);
  const reached = new Set([start, ...state]);
  const waiting = new Set<number>();
  for (const index of reached) {
    const instruction = inst[index];
    if (!instruction) continue;
    const { op, out, arg } = instruction;
    if (op === OP.match) return 'matched';
    if (op === OP.alt || op === OP.altMatch) reached.add(out).add(arg);
    else if (op === OP.capture || op === OP.nop || (op === OP.assertion && (arg & ~here) === 0)) reached.add(out);
    else if (op >= OP.firstRune && instruction.matchRune(next)) waiting.add(out);
  }
  return [...waiting].sort((a, b) => a - b);
}

/** The assertions, such as `^` and `\b`, that hold between two characters. */
function surroundings(previous: number, next: number): number {
  const isWord = (rune: number): boolean => rune > 0 && /\w/.test(String.fromCodePoint(rune));
  return (
    (previous === NO_CHARACTER ? AT.textStart | AT.lineStart : previous === NEWLINE ? AT.lineStart : 0) |
    (next === NO_CHARACTER ? AT.textEnd | AT.lineEnd : next === NEWLINE ? AT.lineEnd : 0) |
    (isWord(previous) === isWord(next) ? AT.noWordBoundary : AT.wordBoundary)
  );
}
