// Why something that the release brings is not there when a pod needs it.
import { jobsThatCreate } from '../../../analysis/hooks/preparations';
import type { Name } from '../../../analysis/objects';
import { secretMadeBy } from '../../../analysis/references';
import { type Step, objectAt, shippedObject, stepOf, stepsOn } from '../../../analysis/sequence';
import { runsOnce } from '../../../analysis/sequence/stages';
import { helmEventsOf } from '../../../kubernetes/hooks';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';

export interface Absence {
  /** Completes "which". */
  readonly why: string;
  readonly fix: string;
}

/** Undefined when the release has no part in the object, or makes it in time. `user` is the step of what needs it. */
export function absenceOf(upgrade: Upgrade, target: Name, user: Step, deadline: number): Absence | undefined {
  const shipped = shippedObject(upgrade, target);
  if (shipped) return explain(upgrade, shipped, user, deadline);
  const onInstall = upgrade.evidence.installOnly?.find(
    ({ kind, name }) => kind === target.kind && name === target.name,
  );
  if (onInstall) {
    const fix = `Create ${describeResource(onInstall)} yourself first, from the output of helm template.`;
    return { why: 'the chart renders only on an install', fix };
  }
  const makers = makersOf(upgrade, target);
  const isInTime = (maker: Resource): boolean =>
    runsOnce(maker) ? (stepOf(upgrade, maker)?.moment ?? Infinity) < deadline : !!objectAt(upgrade, deadline, maker);
  const [maker] = makers;
  if (!maker || makers.some(isInTime)) return undefined;
  const { why, fix } = explain(upgrade, maker, user, deadline);
  return { why: `is made by ${describeResource(maker)}, and that ${why}`, fix };
}

/** The release's objects whose controller writes the Secret, and its Jobs that create the object by name. */
function makersOf(upgrade: Upgrade, target: Name): Resource[] {
  const { resources, hooks } = upgrade.new;
  const writesIt = (maker: Resource): boolean =>
    target.kind === 'Secret' && maker.namespace === target.namespace && secretMadeBy(maker) === target.name;
  return [...[...resources, ...hooks].filter(writesIt), ...jobsThatCreate(upgrade, target)];
}

function explain(upgrade: Upgrade, shipped: Resource, user: Step, deadline: number): Absence {
  const steps = stepsOn(upgrade, shipped);
  const later = steps.find(({ action, moment }) => action === 'apply' && moment >= deadline);
  if (later) return { why: `is applied only ${whenLater(later, user)}`, fix: moveAdvice(upgrade, shipped, user) };
  const name = describeResource(shipped);
  if (steps.some(({ action }) => action === 'apply')) {
    return {
      why: 'is a hook that is deleted again before then',
      fix: `In the chart, make ${name} an ordinary object, or take hook-succeeded out of its delete policy.`,
    };
  }
  const events = listOf(helmEventsOf(shipped).filter(Boolean));
  return {
    why: `is ${events ? `a ${events} hook` : 'a hook'} that this ${upgrade.operation} does not run`,
    fix: `Create ${name} yourself first, from the output of helm template, or have the chart run it on pre-${upgrade.operation} too.`,
  };
}

/** Completes "is applied only". */
export function whenLater(later: Step, user: Step): string {
  if (later.stage.name !== user.stage.name) return `afterwards, with ${later.stage.name}`;
  return 'after it, since hooks run by weight and then by name';
}

export function moveAdvice({ engine, operation }: Upgrade, needed: Resource, user: Step): string {
  const name = describeResource(needed);
  const byHand = `or apply it yourself before the ${engine.helmRelease ? `${operation}, with Helm's ownership metadata` : 'sync'}`;
  if (engine.name === 'argocd') {
    const place = user.stage.phase === 'pre' ? 'a PreSync hook of an earlier wave' : 'part of an earlier sync wave';
    return `Make ${name} ${place}, ${byHand}.`;
  }
  const event = `${user.stage.phase === 'post' ? 'post' : 'pre'}-${operation}`;
  return `Have the chart make ${name} a ${event} hook with a lower weight, ${byHand}.`;
}
