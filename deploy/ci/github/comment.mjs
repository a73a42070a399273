// Keeps one comment on a pull request up to date: node comment.mjs REPORT.md
import { readFileSync } from 'node:fs';

const { env } = process;
const ISSUES = `/repos/${env.GITHUB_REPOSITORY}/issues`;
const MARKER = `<!-- hermes-check: ${encodeURIComponent(env.COMMENT_KEY)} -->`;
const PAGE_SIZE = 100;

async function request(method, path, body) {
  const response = await fetch(env.GITHUB_API_URL + path, {
    method,
    headers: {
      accept: 'application/vnd.github+json',
      authorization: `Bearer ${env.GITHUB_TOKEN}`,
      'content-type': 'application/json',
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status} to ${method} ${path}`);
  return response.json();
}

/** Anyone can copy the marker, so the author counts too. A workflow's own token has no user, and writes as a bot. */
async function findOwnComment() {
  const self = await request('GET', '/user').catch(() => undefined);
  const isOwn = ({ user, body }) => body?.startsWith(MARKER) && (self ? user?.id === self.id : user?.type === 'Bot');
  for (let page = 1; ; page++) {
    const comments = await request('GET', `${ISSUES}/${env.PULL_REQUEST}/comments?per_page=${PAGE_SIZE}&page=${page}`);
    const own = comments.find(isOwn);
    if (own || comments.length < PAGE_SIZE) return own;
  }
}

const runUrl = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}`;
const body = `${MARKER}\n${readFileSync(process.argv[2], 'utf8')}\n[The run](${runUrl})\n`;

try {
  const own = await findOwnComment();
  if (own) await request('PATCH', `${ISSUES}/comments/${own.id}`, { body });
  else await request('POST', `${ISSUES}/${env.PULL_REQUEST}/comments`, { body });
} catch (error) {
  // A fork's token cannot write. The verdict, not the comment, decides the job.
  console.log(`::warning title=hermes-check::The comment was not updated: ${error.message}. See the job summary.`);
}
