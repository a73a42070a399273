import controls from './scripts/controls.js?raw';
import filterScript from './scripts/filters.js?raw';
import base from './styles/base.css?raw';
import changes from './styles/changes.css?raw';
import filters from './styles/filters.css?raw';
import findings from './styles/findings.css?raw';
import fleet from './styles/fleet.css?raw';
import overview from './styles/overview.css?raw';
import print from './styles/print.css?raw';

export const STYLES = [base, overview, filters, fleet, findings, changes, print].join('\n');
export const SCRIPT = [controls, filterScript].join('\n');
