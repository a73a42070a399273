// Enough of GitHub to run this project's steps: a runner for `run:` steps, and the comments API on loopback.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { parse } from 'yaml';
import { temporaryFolder } from '../support/files';
import { ROOT, execute } from '../support/programs';

export function readYaml(file) {
  return parse(readFileSync(join(ROOT, file), 'utf8'));
}

/** The expressions in use are also JavaScript, once their paths are looked up. */
function evaluate(expression, context) {
  const lookUp = (path) => path.split('.').reduce((value, key) => value?.[key], context) ?? '';
  return new Function(`return ${expression.replace(/\b\w+(?:\.[\w-]+)+/g, (path) => JSON.stringify(lookUp(path)))}`)();
}

function interpolate(mapping = {}, context) {
  const expand = (text) => text.replace(/\$\{\{(.*?)\}\}/g, (_, expression) => evaluate(expression, context));
  return Object.fromEntries(Object.entries(mapping).map(([name, text]) => [name, expand(text)]));
}

/** Runs the `run:` steps in order until one fails, and leaves their outputs in `context.steps`. */
export async function runSteps(steps, context, { cwd, env }) {
  let log = '';
  for (const step of steps.filter(({ run }) => run)) {
    if (step.if && !evaluate(step.if, context)) continue;
    const GITHUB_OUTPUT = join(temporaryFolder({ output: '' }), 'output');
    const { code, stdout, stderr } = await execute('bash', ['-eo', 'pipefail', '-c', step.run], {
      cwd,
      env: { ...env, GITHUB_OUTPUT, ...interpolate(step.env, context) },
    });
    const pairs = [...readFileSync(GITHUB_OUTPUT, 'utf8').matchAll(/^(.*?)=(.*)$/gm)].map((match) => match.slice(1));
    context.steps = { ...context.steps, [step.id]: { outputs: Object.fromEntries(pairs) } };
    log += stdout + stderr;
    if (code !== 0) return { code, log };
  }
  return { code: 0, log };
}

export function runnerEnv(folder, apiUrl) {
  const RUNNER_TEMP = temporaryFolder({ summary: '' });
  return {
    RUNNER_TEMP,
    GITHUB_ACTION_PATH: folder,
    GITHUB_API_URL: apiUrl,
    GITHUB_REPOSITORY: 'team/fleet',
    GITHUB_RUN_ID: '1',
    GITHUB_SERVER_URL: 'https://github.example.invalid',
    GITHUB_STEP_SUMMARY: join(RUNNER_TEMP, 'summary'),
  };
}

export async function runAction(folder, given, context, { cwd, apiUrl }) {
  const action = readYaml('action.yml');
  const fieldOfEach = (mapping, field) =>
    Object.fromEntries(Object.entries(mapping).map(([name, entry]) => [name, entry[field]]));
  const inner = { ...context, inputs: interpolate({ ...fieldOfEach(action.inputs, 'default'), ...given }, context) };
  const env = runnerEnv(folder, apiUrl);
  const result = await runSteps(action.runs.steps, inner, { cwd, env });
  const summary = readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8');
  return { ...result, summary, ...interpolate(fieldOfEach(action.outputs, 'value'), inner) };
}

const USERS = { workflow: { id: 1, type: 'Bot' }, personal: { id: 2, type: 'User' }, fork: { id: 1, type: 'Bot' } };

/** The comments of pull request 7. The tokens are the keys of USERS; a fork's cannot write. */
export async function startCommentsApi() {
  const comments = [];
  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
    const token = request.headers.authorization.replace('Bearer ', '');
    const route = `${request.method} ${pathname.replace('/repos/team/fleet/issues', '')}`;
    if (route === 'GET /user') return token === 'personal' ? [200, USERS.personal] : [403];
    if (route === 'GET /7/comments') {
      const [size, page] = ['per_page', 'page'].map((name) => Number(searchParams.get(name)));
      return [200, comments.slice((page - 1) * size, page * size)];
    }
    if (token === 'fork') return [403];
    const { body } = await json(request);
    if (route === 'POST /7/comments') return [201, comments.push({ id: comments.length, user: USERS[token], body })];
    const comment = comments.find(({ id }) => route === `PATCH /comments/${id}`);
    return comment ? [200, Object.assign(comment, { body })] : [404];
  }
  const server = createServer(async (request, response) => {
    const [status, body = {}] = await answer(request);
    response.writeHead(status).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, comments, stop: () => server.close() };
}
