import { sameJson } from '../../util/json';
import type { Rule } from '../rule';
import { predictionsOf } from './predictions';
import { sentenceOf } from './wording';

export const annotationTooLarge: Rule = {
  id: 'annotation-too-large',
  surface: 'manifest',
  effect: 'rejected',
  title: "An object is too large for Argo CD's client-side apply",
  explanation:
    'Client-side apply keeps a copy of the manifest in an annotation, and the annotations of an object may hold 256 KiB. Helm keeps no such copy, so the same chart installs with Helm.',
  example: 'A CRD or a dashboard ConfigMap grows past 256 KiB.',
  remedy: 'Set the sync option ServerSideApply=true, on the Application or on the object.',
  *check(upgrade) {
    for (const { resource, refusals } of predictionsOf(upgrade)) {
      const problem = refusals.find(({ kind }) => kind === 'size');
      if (!problem) continue;
      yield {
        resource,
        path: problem.path,
        message: sentenceOf(resource.body, [problem]),
        fix: 'Apply server-side, in the Application:\nspec:\n  syncPolicy:\n    syncOptions:\n      - ServerSideApply=true',
      };
    }
  },
};

export const applyOptionsClash: Rule = {
  id: 'apply-options-clash',
  surface: 'manifest',
  effect: 'rejected',
  title: 'Force is combined with server-side apply',
  explanation:
    "Argo CD's Force=true and Helm 4's --force-replace belong to client-side apply. With server-side apply, both refuse to run.",
  example: 'An object has the sync option Force=true in an Application with ServerSideApply=true.',
  remedy: 'Drop one of the two. In Argo CD, Force=true together with Replace=true recreates the object in either mode.',
  *check(upgrade) {
    const { name, serverSide, replace } = upgrade.engine;
    if (name === 'helm4' && serverSide && replace && upgrade.operation !== 'install') {
      yield {
        message: 'Helm refuses --force-replace on a release that it applies server-side.',
        fix: 'Drop --force-replace, or add --server-side=false.',
      };
    }
    for (const { resource, engine, old } of name === 'argocd' ? predictionsOf(upgrade) : []) {
      if (!engine.recreate || !engine.serverSide || engine.replace || sameJson(old?.body, resource.body)) continue;
      yield {
        resource,
        message: 'Argo CD cannot sync an object with both Force=true and ServerSideApply=true.',
        fix: 'Drop Force=true, or add Replace=true to have the object deleted and created again.',
      };
    }
  },
};
