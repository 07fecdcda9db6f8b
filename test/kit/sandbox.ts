import { createSandbox, openSandbox } from '../../src/sandbox/sandbox.js';
import { DLQ } from './engine.js';
import { bodyOf } from './messages.js';
import { Workspace } from './program.js';

/** A Workspace with a sandbox in its folder `box`: queue manager QMA, with MY.DLQ, APP.IN and PARKED. */
class SandboxWorkspace extends Workspace {
  constructor() {
    super();
    createSandbox(this.path('box'), { name: 'QMA', deadLetterQueue: DLQ }).close();
    this.change((qm) => ['APP.IN', 'PARKED'].forEach((name) => qm.define(name)));
  }

  change(work, access: 'read' | 'write' = 'write') {
    const sandbox = openSandbox(this.path('box'), access);
    try {
      return work(sandbox.queueManager);
    } finally {
      sandbox.close();
    }
  }

  add(...messages) {
    this.change((qm) => qm.addAll(DLQ, messages.flat()));
    return messages.flat();
  }

  messages = (queue) => this.change((qm) => qm.messages(queue), 'read');

  bodies = (queue) => this.messages(queue).map(bodyOf);
}

export function useSandbox() {
  let workspace: SandboxWorkspace;
  beforeEach(() => void (workspace = new SandboxWorkspace()));
  afterEach(() => workspace.remove());
  return () => workspace;
}
