import { engineOf } from '../model/engine';
import type { Side } from '../model/request';
import type { Resource } from '../model/resource';
import { objectsOf } from '../model/upgrade';
import { renderSide } from '../sources/render-sides';

type AllSettings = Parameters<typeof renderSide>[1];

export type RenderSettings = Omit<AllSettings, 'engine'> & Partial<Pick<AllSettings, 'engine'>>;

/** Every object that a first install of a side brings. By default it is rendered as by `helm template`. */
export async function renderObjects(side: Side, settings: RenderSettings): Promise<Resource[]> {
  return objectsOf(await renderSide(side, { engine: engineOf('argocd'), ...settings }));
}
