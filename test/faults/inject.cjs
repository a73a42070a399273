// Loaded before the program. It names each call to a program, the disk and the cluster in $FAULT_LOG, and makes the one
// that $FAULT names fail. Calls run side by side, so they are known by their arguments and not by their order.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const http = require('node:http');
const https = require('node:https');
const { constants } = require('node:os');
const { basename, dirname } = require('node:path');

const fault = JSON.parse(process.env.FAULT ?? '{}');
const log = fs.openSync(process.env.FAULT_LOG, 'a');
const PROJECT = dirname(dirname(__dirname));
const seen = new Map();
delete process.env.NODE_OPTIONS;

function strikes(kind, words) {
  const call = words
    .join(' ')
    .replace(
      /hermes-check-\w{6}(?:\/\d+)?|hc-fault-\w{6}|[\da-f]{8}-[\da-f-]{27}|(?<=127\.0\.0\.1:)\d+|(?<=continue=)[^&]*/g,
      '*',
    );
  const nth = (seen.get(call) ?? 0) + 1;
  seen.set(call, nth);
  const struck = call === fault.call && (fault.lasts ? nth >= fault.nth : nth === fault.nth);
  fs.writeSync(log, `${JSON.stringify({ kind, call, nth, struck })}\n`);
  return struck;
}

const { spawn } = childProcess;
childProcess.spawn = (program, args, options) =>
  strikes(basename(program) === 'git' ? 'git' : 'helm', [basename(program), ...args])
    ? spawn('/bin/sh', ['-c', fault.how], options)
    : spawn(program, args, options);

const DISK_CALLS = 'readFile readdir stat lstat realpath open exists writeFile mkdir mkdtemp symlink cp rename'.split(
  ' ',
);
let isNested = false;
for (const name of DISK_CALLS) {
  const real = fs[`${name}Sync`];
  fs[`${name}Sync`] = (path, ...rest) => {
    if (isNested || String(path).startsWith(PROJECT)) return real(path, ...rest);
    if (strikes('disk', [name, path])) {
      // As the real one does, whatever went wrong.
      if (name === 'exists') return false;
      const details = { code: fault.how, errno: -constants.errno[fault.how], syscall: name };
      throw Object.assign(new Error(`${fault.how}: ${name} '${path}'`), details);
    }
    isNested = true;
    try {
      return real(path, ...rest);
    } finally {
      isNested = false;
    }
  };
}

const { request } = https;
https.request = (url, options, onResponse) =>
  strikes('cluster', [options.method, url])
    ? http.request(fault.how, { signal: options.signal }, onResponse)
    : request(url, options, onResponse);

const { fetch } = globalThis;
globalThis.fetch = (url, options) => fetch(strikes('cluster', ['GET', url]) ? fault.how : url, options);
