import { join } from 'node:path';
import { renderSide } from '../gather/render-sides';
import { engineOf } from '../model/engine';
import type { Side } from '../model/request';
import { type Resource, inNamespace, withBody } from '../model/resource';
import { objectsOf } from '../model/upgrade';
import { exists, readText } from '../sources/files';
import { type Place, nameIn } from '../sources/tree';
import type { Origin } from '../util/location';
import type { Deployable } from './deployable';

type AllSettings = Parameters<typeof renderSide>[1];

export type RenderSettings = Omit<AllSettings, 'engine'> & Partial<Pick<AllSettings, 'engine'>>;

/** Every object that a first install of a side brings. By default it is rendered as by `helm template`. */
export async function renderObjects(side: Side, settings: RenderSettings): Promise<Resource[]> {
  return objectsOf(await renderSide(side, { engine: engineOf('argocd'), ...settings }));
}

/** A deployable's objects, each in its namespace and, where the repo holds its template, located there. */
export async function renderDeployable(deployable: Deployable): Promise<Resource[]> {
  const { side, chart } = deployable.content;
  return (await renderObjects(await side(), deployable)).map((object) => {
    const origin = chart && templateOrigin(object, chart.folder);
    const located = origin ? { ...withBody(object, object.body), origin } : object;
    return inNamespace(located, object.namespace ?? deployable.namespace);
  });
}

/** An object's origin in its template. That is no YAML, so a field is looked for key by key, below the object's kind. */
function templateOrigin({ kind, origin }: Resource, { tree, path }: Place): Origin | undefined {
  const template = join(path, origin?.file ?? '');
  if (!origin?.file.startsWith('templates/') || !exists(template)) return undefined;
  return {
    file: nameIn(tree, template),
    lineOf(field) {
      const lines = readText(template).split('\n');
      let at = 0;
      for (const text of [`kind: ${kind}`, ...field.map((key) => `${key}:`)]) {
        at = Math.max(
          at,
          lines.findIndex((line, index) => index >= at && line.includes(text)),
        );
      }
      return at + 1;
    },
  };
}
