// Preloaded into the product's process, to learn its own peak memory without that of Helm.
process.on('exit', () =>
  process
    .getBuiltinModule('node:fs')
    .writeFileSync(process.env.PEAK_MEMORY_FILE, String(process.resourceUsage().maxRSS)),
);
