import type { Rule } from '../../rule';
import { dataNotMounted } from './not-mounted';
import { dataNotWritable } from './not-writable';
import { dataPathMoved } from './path-moved';

export const dataRules: readonly Rule[] = [dataNotMounted, dataPathMoved, dataNotWritable];
