import { type Port, describePort, isService, portsOf } from '../../analysis/network/ports';
import { changesOf } from '../../model/changes';
import { listOf } from '../../model/words';
import type { Rule } from '../rule';

export const servicePortRemoved: Rule = {
  id: 'service-port-removed',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A Service loses a port',
  explanation:
    'Clients that connect to the old port number get no answer. A port that only changes its name is a note, as just ' +
    'the objects that use that name are hit, and those are checked one by one.',
  example: 'A Service moves from port 80 to 8080.',
  remedy: 'Move the clients to the new port, or set the old one in your values.',
  *check(upgrade) {
    for (const { old, new: resource } of changesOf(upgrade).kept.filter((pair) => isService(pair.new))) {
      const [before, after] = [portsOf(old), portsOf(resource)];
      const laterFormOf = (port: Port): Port | undefined =>
        after.find(({ number, protocol }) => Object.is(number, port.number) && protocol === port.protocol);
      const lost = before.filter((port) => !laterFormOf(port));
      const renamed = before.filter(({ name }) => name && !after.some((port) => port.name === name));
      const path = ['spec', 'ports'];
      const offer = `It now has ${listOf(after.map(describePort)) || 'none'}.`;
      if (lost.length > 0) {
        const message = `It no longer has port ${listOf(lost.map(describePort))}. ${offer}`;
        yield {
          resource,
          path,
          parts: lost.map(({ number, protocol }) => `${number}/${protocol}`),
          message,
          fix: 'Move its clients over, or set the old port in your values.',
        };
      } else if (renamed.length > 0) {
        const message = `Port ${listOf(renamed.map(describePort))} changes its name. ${offer}`;
        yield { resource, path, effect: 'note', message };
      }
    }
  },
};
