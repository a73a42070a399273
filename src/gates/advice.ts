// How to get past a block, which depends on who asked.
import { relative } from 'node:path';
import { findConfig } from '../gather/config';
import type { Folder } from '../gitops/artifact';
import { CONFIG_FILE } from '../verdict/config';
import { WAIVER_ANNOTATION } from '../verdict/waiver-annotations';

export interface Advice {
  /** Completes "To accept this, ...". */
  readonly waive: string;
  /** Completes "After a fix in the cluster, ...". */
  readonly retry: string;
  /** Completes "To go on unchecked, ...". */
  readonly skip: string;
}

const WARN_ONLY_JOB = "add --warn-only to the Job's args";

/** `folder` is the app's, when it lies in a repo of the team's. Argo CD keeps a failed render until a hard refresh. */
export function pluginAdvice(folder: Folder | undefined): Advice {
  return {
    waive: folder ? inConfig(folder) : inAnnotation('refresh hard and sync'),
    retry: 'refresh the app hard',
    skip: 'set the plugin parameter warn-only to "true"',
  };
}

export function hookAdvice(folder: Folder | undefined): Advice {
  return { waive: folder ? inConfig(folder) : inAnnotation('sync again'), retry: 'sync again', skip: WARN_ONLY_JOB };
}

export function fluxAdvice(folder: Folder): Advice {
  return { waive: inConfig(folder), retry: 'delete the Job, and Flux runs it again', skip: WARN_ONLY_JOB };
}

function inConfig({ path, root }: Folder): string {
  const file = findConfig(path, root);
  const place = file
    ? relative(root, file)
    : `a new ${CONFIG_FILE} at or above the app's folder, which starts with "version: 1"`;
  return `commit it under "waivers:" in ${place}`;
}

function inAnnotation(then: string): string {
  return `put it in the Application's annotation ${WAIVER_ANNOTATION}, then ${then}`;
}
