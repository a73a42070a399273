export { engineOf } from './model/engine';
