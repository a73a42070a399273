import { installAndBuild, step } from './prepare.mjs';
import { installTestTools } from './tools.mjs';

installAndBuild();
installTestTools();
step(process.execPath, 'node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2));
