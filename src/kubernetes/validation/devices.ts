import { isObject } from '../../util/json';
import { type Checks, field, required, within } from './checks';
import { driverName, evaluatesTo } from './formats';

/** Dynamic resource allocation. */
export const deviceChecks: Checks = {
  'resource.DeviceClassSpec': [
    within('selectors.*', required('cel.expression'), field('cel.expression', evaluatesTo('bool'))),
    within('config.*', required('opaque')),
  ],
  'resource.OpaqueDeviceConfiguration': [
    required('driver', 'parameters'),
    field('driver', driverName),
    field('parameters', (parameters) => (isObject(parameters) ? undefined : 'must be a map')),
  ],
};
