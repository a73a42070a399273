// Writes the files that are generated from the code: npm run docs
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatedFiles } from './generated-files';
import { ROOT } from './tools.mjs';

for (const [file, text] of Object.entries(generatedFiles())) writeFileSync(join(ROOT, file), text);
