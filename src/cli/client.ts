import type { Connection } from '../mq/connection.js';
import type { Client } from '../mq/ibm/client.js';
import type { ConnectionSettings } from '../mq/ibm/settings.js';

/** A function that connects with these settings. ibmmq is loaded when it is first called. */
export function connectorFor(settings: ConnectionSettings): (queueManager: string) => Promise<Connection> {
  return async (queueManager) => {
    const { connect } = await import('../mq/ibm/connect.js');
    return connect(await (client ??= loadQuietly()), queueManager, settings);
  };
}

/** IBM's library is loaded once for a whole process. */
let client: Promise<Client> | undefined;

async function loadQuietly(): Promise<Client> {
  const { loadClient } = await import('../mq/ibm/client.js');
  // Otherwise ibmmq prefers the client that it downloaded, which cannot use local bindings.
  process.env.MQIJS_PREFER_INSTALLED_LIBRARY ??= '1';
  // Without a library, ibmmq prints advice of its own before it throws.
  const { error } = console;
  console.error = () => undefined;
  try {
    return loadClient();
  } finally {
    console.error = error;
  }
}
