// Type into screens of the real @a2ui/web_core, play updates to them, and tell what they show and would send.
//
// The argument is the package's folder. Standard input is a list of stories from tests/test_updates.py.
// Components stay subscribed from their first drawing, as in a renderer, so a missed notification shows.

import { createRequire } from "node:module";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const { resolve } = createRequire(join(process.argv[2], "package.json"));
const core = await import(pathToFileURL(resolve("@a2ui/web_core/v0_9")));
const basic = await import(pathToFileURL(resolve("@a2ui/web_core/v0_9/basic_catalog")));
const settled = () => new Promise(setImmediate);

class Screen {
  binders = new Map();
  actions = [];

  constructor(messages) {
    const { surfaceId, catalogId } = messages[0].createSurface;
    const catalog = basic.basicCatalog ?? new core.Catalog(catalogId, basic.BASIC_COMPONENTS, basic.BASIC_FUNCTIONS);
    const options = { validationConfig: core.STRICT_VALIDATION };
    this.processor = new core.MessageProcessor([catalog], (action) => void this.actions.push(action), options);
    this.processor.processMessages(messages);
    this.surface = this.processor.model.getSurface(surfaceId);
  }

  /** Each component in each of its rows, in reading order. */
  *drawn(id = "root", scope = "/") {
    const { type, properties } = this.surface.componentsModel.get(id);
    const key = `${id} ${scope}`;
    if (!this.binders.has(key)) {
      const context = new core.ComponentContext(this.surface, id, scope);
      const binder = new core.GenericBinder(context, this.surface.catalog.components.get(type).schema);
      binder.subscribe(() => {});
      this.binders.set(key, binder);
    }
    const props = this.binders.get(key).snapshot;
    yield { id, type, scope, props, sends: Boolean(properties.action?.event) };
    for (const child of [props.child, props.trigger, props.content, ...(props.children ?? [])]) {
      if (child) yield* this.drawn(child.id ?? child, child.basePath ?? scope);
    }
  }

  shown() {
    return [...this.drawn()].map(({ id, props: { text, label, value, options, isValid, accessibility } }) =>
      JSON.stringify([id, text, label, value, options, isValid, accessibility]),
    );
  }

  /** Press every button, also a disabled one. */
  async sent() {
    this.actions = [];
    for (const { props, sends } of this.drawn()) if (sends) await props.action();
    await settled();
    return structuredClone(this.actions.map(({ name, context }) => ({ name, context })));
  }

  /** Give each text field a text of its own, and tick each box. */
  type(round) {
    for (const { id, type, scope, props } of this.drawn()) {
      if (type === "TextField") props.setValue(`typed ${round} ${id} ${scope}`);
      if (type === "CheckBox") props.setValue(true);
    }
  }
}

async function play({ first, steps, types, carries }) {
  const screen = new Screen(first);
  const model = screen.surface.dataModel;
  const told = [];
  for (const [round, { messages, moves, afresh }] of steps.entries()) {
    if (types) screen.type(round);
    const before = await screen.sent();
    const held = moves.map(([source]) => structuredClone(model.get(source)));
    const between = [];
    for (const message of messages) {
      core.A2uiMessageSchema.parse(message);
      screen.processor.processMessages([message]);
      if (types) between.push(...(await screen.sent()));
    }
    if (carries) moves.forEach(([, target], index) => model.set(target, held[index]));
    const fresh = new Screen(afresh);
    told.push({
      before,
      between,
      after: await screen.sent(),
      shown: screen.shown(),
      afresh: { sent: await fresh.sent(), shown: fresh.shown() },
    });
  }
  return told;
}

const answers = [];
for (const story of await json(process.stdin)) answers.push(await play(story));
process.stdout.write(JSON.stringify(answers));
