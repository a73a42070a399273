import { changedStartsOf } from '../../../analysis/pods/starts';
import { isPublicRegistry, isRegistry, parseImage, whyInvalid } from '../../../kubernetes/image';
import { describeContainer } from '../../../kubernetes/pod/pod';
import type { Upgrade } from '../../../model/upgrade';
import type { Rule } from '../../rule';
import { podFinding } from './findings';
import { type Pull, namesRegistry, oldPullsOf, pullsOf, usersStringsOf } from './images';

export const imageInvalid: Rule = {
  id: 'image-invalid',
  surface: 'manifest',
  effect: 'regression',
  title: "An image's name cannot be parsed, or has its registry twice",
  explanation:
    'The server takes any text as an image, and only the kubelet reads it. A chart that splits its image into registry ' +
    'and repository, or into tag and digest, puts its own part beside the one that your value has already.',
  example: 'The default registry lands in front of your full address: docker.io/mirror.example/shop.',
  remedy: 'Split your value as the new chart does.',
  *check(upgrade) {
    for (const start of changedStartsOf(upgrade)) {
      const before = start.old ? pullsOf(start.old) : [];
      for (const pull of pullsOf(start.workload)) {
        const invalid = whyInvalid(pull.image);
        const isStanding = before.some(
          (old) => old.container.value.name === pull.container.value.name && whyInvalid(old.image),
        );
        const doubled = invalid ? undefined : secondRegistryOf(upgrade, pull);
        if (isStanding || (!invalid && !doubled)) continue;
        const why = doubled
          ? `has the registry ${pull.registry} in front of ${doubled.registry}`
          : `is no valid name: ${invalid}`;
        yield podFinding(upgrade, start, {
          path: [...pull.container.path, 'image'],
          cause: `The image of its ${describeContainer(pull.container)}, ${pull.image}, ${why}. It cannot be pulled${doubled?.mayBeMirror ? ', unless the first is a mirror that is laid out so' : ''}.`,
          fix: doubled
            ? 'Give the registry and the repository in their own values.'
            : 'Correct the parts that the name is made of.',
          isDoubtful: doubled?.mayBeMirror,
          keys: ['image'],
        });
      }
    }
  },
};

/** A registry's name in the path is how mirrors keep their upstreams apart, so it is a fault only with more evidence. */
function secondRegistryOf(upgrade: Upgrade, pull: Pull): { registry: string; mayBeMirror: boolean } | undefined {
  const steps = pull.path.split('/').slice(0, -1);
  const registry = steps.find(isRegistry);
  const old = oldPullsOf(upgrade);
  if (!registry || old.some((each) => each.registry === pull.registry && each.path.split('/').includes(registry)))
    return undefined;
  if (registry === pull.registry || (pull.registry === 'docker.io' && registry === steps[0]))
    return { registry, mayBeMirror: false };
  const rest = pull.path.slice(pull.path.indexOf(registry));
  const isUsers = (value: string): boolean =>
    `${rest}/`.startsWith(`${parseImage(value).repository.replace(/\/$/, '')}/`) || value === registry;
  const values = usersStringsOf(upgrade.new);
  // The user wrote the whole address, and so means it.
  if (values.some((value) => value.startsWith(`${pull.registry}/`) && value.includes(`/${registry}`))) return undefined;
  if (namesRegistry(upgrade.new, pull.registry))
    return old.some(({ repository }) => repository === rest) ? { registry, mayBeMirror: true } : undefined;
  const isTwoPublicOnes = isPublicRegistry(pull.registry) && isPublicRegistry(registry) && registry === steps[0];
  return values.some(isUsers) || isTwoPublicOnes ? { registry, mayBeMirror: false } : undefined;
}
