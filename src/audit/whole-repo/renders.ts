import { type RenderedSide, renderSide, renderSides } from '../../gather/render-sides';
import { crdsInFolder } from '../../gather/sides';
import type { Deployable } from '../../gitops/deployable';
import { NEWEST_SERVER_VERSION } from '../../kubernetes/version';
import type { RenderRequest, Side } from '../../model/request';
import type { Resource } from '../../model/resource';
import { CheckError, expectedOnly } from '../../util/errors';
import { type Comparing, renderSettings } from '../compare';

export interface Render extends Pick<RenderedSide, 'resources' | 'hooks' | 'crds'> {
  readonly skippedCrds?: readonly Resource[];
}

/** The charts that were rendered to fill a cluster's index. The job of a release reports why it does not render. */
export class Renders {
  readonly #known = new Map<Deployable, Render | CheckError>();

  constructor(private readonly options: Comparing) {}

  of(deployable: Deployable): Render | CheckError | undefined {
    return this.#known.get(deployable);
  }

  /** Renders a release that is the same in both revisions, or is in one only. */
  async add(deployable: Deployable, ...same: readonly Deployable[]): Promise<void> {
    const render = this.#known.get(deployable) ?? (await this.#render(deployable).catch(expectedOnly));
    for (const each of [deployable, ...same]) this.#known.set(each, render);
  }

  /** Renders both sides as the release's own job does, so that Helm does not run for them again. */
  async addChange(old: Deployable, next: Deployable): Promise<void> {
    const together = async (): Promise<void> => {
      const [before, after] = await Promise.all([old.content.side(), next.content.side('upgrade')]);
      const request = { ...(await this.#settingsOf(next)), old: before, new: after };
      const sides = await renderSides(request, request.kubeVersion?.replace(/^v/, '') ?? NEWEST_SERVER_VERSION);
      this.#known.set(old, sides.old);
      if (sides.new.failure === undefined && !skipsCrds(after)) this.#known.set(next, sides.new);
    };
    if (old.releaseName === next.releaseName && old.namespace === next.namespace) await together().catch(expectedOnly);
    await Promise.all([this.add(old), this.add(next)]);
  }

  async #render(deployable: Deployable): Promise<Render> {
    const [side, settings] = await Promise.all([deployable.content.side(), this.#settingsOf(deployable)]);
    const rendered = await renderSide(side, settings);
    const { renderer } = rendered;
    return renderer && skipsCrds(side) ? { ...rendered, skippedCrds: crdsInFolder(renderer) } : rendered;
  }

  async #settingsOf(deployable: Deployable): Promise<Omit<RenderRequest, 'old' | 'new'>> {
    return {
      ...renderSettings(deployable, this.options),
      addOns: await this.options.manifests.addOnsAround(deployable),
    };
  }
}

function skipsCrds(side: Side): boolean {
  return side.kind === 'chart' && side.skipCrds === true;
}
