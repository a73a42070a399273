import { type Agent, type IncomingMessage, request as httpRequest } from 'node:http';
import { type RequestOptions, request as httpsRequest } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import pLimit from 'p-limit';
import { CheckError, SystemFailure, messageOf } from '../../util/errors';
import { type Json, type JsonObject, asObject, asString } from '../../util/json';
import { debug } from '../debug';
import { timeoutSeconds } from '../process';
import type { Connection } from './connection';

export interface ApiRequest {
  method: 'GET' | 'POST' | 'PATCH' | 'PUT';
  path: string;
  headers?: Record<string, string>;
  body?: Json;
}

export interface ApiResponse {
  status: number;
  body: JsonObject;
}

/** The server answered, and said no. */
export class ApiError extends CheckError {
  readonly status: number;

  constructor(doing: string, { status, body }: ApiResponse) {
    super(`${doing}: ${asString(body.message) ?? `the cluster answered ${status}`}`);
    this.status = status;
  }
}

/** Rights that were not granted are the user's choice. Any other refusal is a failure. */
export function isForbidden(error: unknown): error is ApiError {
  return error instanceof ApiError && error.status === 403;
}

const PARALLEL_REQUESTS = 12;
const ATTEMPTS = 4;
const LONGEST_PAUSE_SECONDS = 5;

/** Sends requests to one server. It waits out throttling and retries a dropped connection, a few times. */
export function createSender(connection: Connection): (request: ApiRequest) => Promise<ApiResponse> {
  const limit = pLimit(PARALLEL_REQUESTS);
  // One sign-in at a time, and one pool of connections.
  const inTurn = pLimit(1);
  let agent: Agent | undefined;

  async function attempt(
    { method, path, headers, body }: ApiRequest,
    options: RequestOptions,
    signal: AbortSignal,
  ): Promise<ApiResponse & { pause?: number }> {
    agent ??= Object.assign(options.agent as Agent, { keepAlive: true });
    debug([method, path]);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const all = {
        accept: 'application/json',
        'accept-encoding': 'gzip',
        'user-agent': 'hermes-check',
        ...options.headers,
        ...headers,
      };
      const send = connection.server.startsWith('http:') ? httpRequest : httpsRequest;
      send(connection.server + path, { ...options, agent, method, signal, headers: all }, resolve)
        .on('error', reject)
        .end(body === undefined ? undefined : JSON.stringify(body));
    });
    const bytes = await buffer(response);
    const status = response.statusCode ?? 0;
    const text = (response.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes).toString();
    const isJson = status < 300 || response.headers['content-type']?.includes('json');
    const pause =
      status === 429 ? Math.min(Number(response.headers['retry-after']) || 1, LONGEST_PAUSE_SECONDS) : undefined;
    return { status, body: isJson ? parseAnswer(text) : {}, pause };
  }

  async function send(request: ApiRequest, attemptsLeft: number): Promise<ApiResponse> {
    const options = await inTurn(() => connection.requestOptions());
    const signal = AbortSignal.timeout(timeoutSeconds() * 1000);
    try {
      const { pause, ...response } = await attempt(request, options, signal);
      if (pause === undefined || attemptsLeft === 1) return response;
      await sleep(pause * 1000);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (signal.aborted || code !== 'ECONNRESET' || attemptsLeft === 1) {
        const why = signal.aborted ? `no answer within ${timeoutSeconds()} s` : messageOf(error) || code;
        throw new SystemFailure(`could not reach the cluster at ${connection.server}: ${why}`);
      }
    }
    return send(request, attemptsLeft - 1);
  }

  return (request) => limit(() => send(request, ATTEMPTS));
}

function parseAnswer(text: string): JsonObject {
  try {
    return asObject(JSON.parse(text) as Json);
  } catch {
    // The parser's own message quotes the text, which may be part of a Secret.
    throw new Error('its answer is not JSON');
  }
}
