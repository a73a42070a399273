import { Command } from 'commander';
import { DEFAULT_SEVERITY } from '../../model/severity';
import { allRules } from '../../rules';
import type { RuleDescription } from '../../rules/rule';
import { CheckError } from '../../util/errors';
import { didYouMean } from '../../util/suggest';
import { formatTable } from '../table';

export function explainCommand(): Command {
  return new Command('explain')
    .description('say what a rule means and how to get through it; with no rule, list them')
    .argument('[rule]', "a rule's id, as a report gives it")
    .addHelpText('after', '\nExample:\n  hermes-check explain removed-api')
    .action((id: string | undefined) => {
      console.log(
        id === undefined
          ? formatTable(allRules.map((rule) => [rule.id, rule.effect, rule.title]))
          : explanationOf(ruleNamed(id)),
      );
    });
}

function ruleNamed(id: string): RuleDescription {
  const rule = allRules.find((candidate) => candidate.id === id);
  if (rule) return rule;
  const known = allRules.map((candidate) => candidate.id);
  throw new CheckError(`there is no rule ${id}${didYouMean(id, known) || '; `explain` alone lists them'}`);
}

function explanationOf({ id, title, surface, effect, explanation, example, remedy }: RuleDescription): string {
  return [
    `${id}: ${title}\nSurface ${surface}; by default ${effect} (${DEFAULT_SEVERITY[effect]}).`,
    wrapped(explanation),
    `Example\n${wrapped(example, '  ')}`,
    `Remedy\n${wrapped(remedy, '  ')}`,
  ].join('\n\n');
}

function wrapped(text: string, indent = ''): string {
  return text.replace(/(?=.{97,})(.{1,96}) /g, '$1\n').replace(/^(?=.)/gm, indent);
}
