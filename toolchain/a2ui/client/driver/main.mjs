// Run payloads through @a2ui/web_core as a renderer would, fill the inputs and press every button.
//
// The first line of standard input describes the host. Each other line is a job from player.py, and gets one
// line in answer. The messages fit the schemas and hold no cycle. There is no `window` here, so `openUrl`
// opens nothing.

import { text as readAll } from "node:stream/consumers";
import { customCatalog } from "./catalog.mjs";
import { basic, core, reason } from "./client.mjs";
import { Component } from "./component.mjs";
import { View } from "./view.mjs";

// Strict mode also wants a whole graph after each message, which a stream in parts cannot give.
const STRICT = core.STRICT_VALIDATION;
const IN_PARTS = STRICT && {
  ...STRICT,
  allowOrphanComponents: true,
  allowDanglingReferences: true,
  allowMissingRoot: true,
};

function basicCatalog(id) {
  if (basic.basicCatalog) return Object.create(basic.basicCatalog, { id: { value: id, enumerable: true } });
  return new core.Catalog(id, basic.BASIC_COMPONENTS, basic.BASIC_FUNCTIONS);
}

function processorFor({ messages, host }, validationConfig, onAction) {
  const ids = new Set(messages.flatMap((message) => message.createSurface?.catalogId ?? []));
  const catalogFor = (id) =>
    host.catalog ? customCatalog(core.Catalog, basic.basicCatalog, { ...host.catalog, catalogId: id }) : basicCatalog(id);
  return new core.MessageProcessor([...ids].map(catalogFor), onAction, { validationConfig });
}

/** One payload in one processor. */
class Play {
  faults = new Map();
  screen = { texts: [], actions: [], disabled: [], reasons: [] };
  sent = [];

  constructor(job) {
    this.job = job;
  }

  /** Keep a fault once for its place, however many rows repeat it. */
  report(code, at, message, help, severity = "error") {
    const key = JSON.stringify([code, at, severity]);
    if (!this.faults.has(key)) this.faults.set(key, { code, at, message, help, severity });
  }

  async run() {
    const { messages } = this.job;
    const processor = processorFor(this.job, IN_PARTS, (action) => void this.sent.push(action));
    const views = new Map();
    for (const [index, message] of messages.entries()) {
      const kind = Object.keys(message).find((key) => key !== "version");
      const { surfaceId, components = [] } = message[kind];
      if (kind === "deleteSurface") {
        await views.get(surfaceId)?.inspect({ texts: [], actions: [], disabled: [], reasons: [] });
        if (!views.delete(surfaceId)) continue;
      }
      try {
        // The oldest processors accept anything, and leave this check to the host.
        if (!STRICT) core.A2uiMessageSchema.parse(message);
        processor.processMessages([structuredClone(message)]);
      } catch (error) {
        return this.report("client/rejected", [index, kind], `the client rejects the message: ${reason(error)}`);
      }
      if (kind === "createSurface") views.set(surfaceId, new View(this, processor.model.getSurface(surfaceId)));
      for (const [position, source] of components.entries()) {
        const at = [index, kind, "components", position];
        views.get(surfaceId).components.set(source.id, new Component(source, at, this.job.parts[index][position]));
      }
    }
    for (const view of views.values()) await view.inspect(this.screen);
    if (STRICT && this.job.sound) this.runWhollyStrict();
  }

  runWhollyStrict() {
    const processor = processorFor(this.job, STRICT);
    for (const [index, message] of this.job.messages.entries()) {
      try {
        if (!message.updateDataModel) processor.processMessages([message]);
      } catch (error) {
        const text = `a host in strict mode rejects the message: ${reason(error)}`;
        return this.report("client/strict", [index], text, undefined, "warning");
      }
    }
  }
}

const [host, ...jobs] = (await readAll(process.stdin)).split("\n");
for (const line of jobs) {
  const play = new Play({ ...JSON.parse(line), host: JSON.parse(host) });
  await play.run();
  process.stdout.write(`\n\x1e${JSON.stringify({ faults: [...play.faults.values()], ...play.screen })}\n`);
}
