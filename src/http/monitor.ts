import { once } from 'node:events';
import { type IncomingMessage, type Server, createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { prometheusContentType } from 'prom-client';
import { badInput } from '../ops/errors.js';
import { fileTrouble } from '../ops/files.js';
import type { Health } from '../report/run/health.js';
import type { Address } from './address.js';

/** Enough for any number of scrapers and probes, and far from the limit on open files that the scanner shares. */
const MAX_CONNECTIONS = 256;
const REQUEST_TIMEOUT_MS = 5000;

interface HttpAnswer {
  readonly status: number;
  readonly text: string;
  readonly type?: string;
}

export interface Monitored {
  readonly health: Pick<Health, 'hasStalled' | 'isConnected'>;
  readonly metrics: () => Promise<string>;
}

/** What `--listen` serves. It only reads, and nothing that a client sends reaches the scanner. */
export class Monitor {
  readonly #server: Server = createServer(
    { requestTimeout: REQUEST_TIMEOUT_MS, headersTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: 1000 },
    (request, response) => {
      void this.#answer(request)
        .catch((): HttpAnswer => ({ status: 500, text: 'The metrics could not be read.\n' }))
        .then(({ status, text, type = 'text/plain; charset=utf-8' }) => {
          response.writeHead(status, { 'Content-Type': type, ...(status === 405 && { Allow: 'GET, HEAD' }) }).end(text);
        });
    },
  );

  private constructor(private readonly subject: Monitored) {}

  static async listen({ host, port }: Address, subject: Monitored): Promise<Monitor> {
    const monitor = new Monitor(subject);
    const server = monitor.#server;
    Object.assign(server, {
      maxConnections: MAX_CONNECTIONS,
      maxRequestsPerSocket: 100,
      timeout: 2 * REQUEST_TIMEOUT_MS,
    });
    await once(server.listen(port, host), 'listening').catch((error: unknown) => {
      throw badInput(`Cannot listen on port ${port} of ${host}: ${fileTrouble(error)}. No message was touched.`);
    });
    // A connection that cannot be accepted is its client's loss alone.
    server.on('error', () => undefined);
    return monitor;
  }

  get url(): string {
    const { address, family, port } = this.#server.address() as AddressInfo;
    return `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #answer({ method, url = '' }: IncomingMessage): Promise<HttpAnswer> {
    if (method !== 'GET' && method !== 'HEAD') return { status: 405, text: 'This port only reads.\n' };
    const { hasStalled, isConnected } = this.subject.health;
    switch (url.split('?')[0]) {
      case '/metrics':
        return { status: 200, text: await this.subject.metrics(), type: prometheusContentType };
      case '/healthz':
        return hasStalled ? { status: 503, text: 'stalled\n' } : { status: 200, text: 'ok\n' };
      case '/readyz':
        return isConnected ? { status: 200, text: 'ok\n' } : { status: 503, text: 'not connected\n' };
      default:
        return { status: 404, text: 'Try /metrics, /healthz or /readyz.\n' };
    }
  }
}
