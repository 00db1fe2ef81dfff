// Run payloads through @a2ui/web_core as a renderer would, fill the inputs and press every button.
//
// The arguments are the package's folder, and the most components that one surface may draw. Each line
// of standard input is a job from player.py, and gets one line in answer. The messages fit the schemas
// and hold no cycle. There is no `window` here, so `openUrl` opens nothing.

import { createRequire } from "node:module";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const MAX_ROWS = 10_000;
const MAX_INSTANCES = Number(process.argv[3]);
const INPUTS = new Set(["TextField", "CheckBox", "ChoicePicker", "Slider", "DateTimeInput"]);

const { resolve } = createRequire(join(process.argv[2], "package.json"));
const core = await import(pathToFileURL(resolve("@a2ui/web_core/v0_9")));
const basic = await import(pathToFileURL(resolve("@a2ui/web_core/v0_9/basic_catalog")));

// Strict mode also wants a whole graph after each message, which a stream in parts cannot give.
const STRICT = core.STRICT_VALIDATION;
const IN_PARTS = STRICT && {
  ...STRICT,
  allowOrphanComponents: true,
  allowDanglingReferences: true,
  allowMissingRoot: true,
};

const settled = () => new Promise(setImmediate);
const isObject = (value) => typeof value === "object" && value !== null;
// A template whose path is "" comes back unresolved.
const rowsOf = ({ children }) => (Array.isArray(children) ? children : []);
const reason = (error) => String(error?.message ?? error).replace(/\s+/g, " ").slice(0, 300);

function basicCatalog(id) {
  if (basic.basicCatalog) return Object.create(basic.basicCatalog, { id: { value: id, enumerable: true } });
  return new core.Catalog(id, basic.BASIC_COMPONENTS, basic.BASIC_FUNCTIONS);
}

function processorFor(messages, validationConfig, onAction) {
  const ids = new Set(messages.flatMap((message) => message.createSurface?.catalogId ?? []));
  return new core.MessageProcessor([...ids].map(basicCatalog), onAction, { validationConfig });
}

/** Every object within a value, with its pointer. */
function* objects(value, at = []) {
  if (!isObject(value)) return;
  yield [value, at];
  for (const [key, item] of Object.entries(value)) {
    yield* objects(item, [...at, Array.isArray(value) ? Number(key) : key]);
  }
}

/** The data paths that a component reads, with their pointers. */
function* bindings(component) {
  for (const [value, at] of objects(component)) {
    // A context's keys are the author's, and the `path` of an icon's name may be an SVG path.
    if (at.join() === "action,event,context") continue;
    if (at.join() === "name" && /^[Mm][\s\d.-]/.test(value.path)) continue;
    if (typeof value.path === "string") yield [value.path, at];
    if (value.call === "formatString" && typeof value.args?.value === "string") {
      for (const [, path] of value.args.value.matchAll(/(?<!\\)\$\{\s*([A-Za-z_/][\w/~-]*)\s*\}/g)) {
        if (!["true", "false", "null"].includes(path)) yield [path, [...at, "args", "value"]];
      }
    }
  }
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
    const processor = processorFor(messages, IN_PARTS, (action) => void this.sent.push(action));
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
        views.get(surfaceId).components.set(source.id, { source, at, bindings: [...bindings(source)] });
      }
    }
    for (const view of views.values()) await view.inspect(this.screen);
    if (STRICT && this.job.sound) this.runWhollyStrict();
  }

  runWhollyStrict() {
    const processor = processorFor(this.job.messages, STRICT);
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

/** One surface, as it stands after its last message. */
class View {
  components = new Map();
  // The absolute paths that inputs write, and those above them. These may be absent until someone types.
  drafts = new Set();
  // For each binding, whether any row has it, and the first row that lacks it.
  reads = new Map();
  errors = [];

  constructor(play, surface) {
    this.play = play;
    this.surface = surface;
    surface.onError.subscribe((error) => void this.errors.push(error));
  }

  async inspect(screen) {
    for (const component of this.components.values()) this.tryPatterns(component);
    const fill = new Map(this.play.job.fill);
    for (const { source, data, props } of this.instances((type) => INPUTS.has(type))) {
      if (!INPUTS.has(source.component) || typeof source.value?.path !== "string") continue;
      const steps = data.resolvePath(source.value.path).split("/");
      for (; steps.length > 1; steps.pop()) this.drafts.add(steps.join("/"));
      if (fill.has(source.id)) props.setValue(structuredClone(fill.get(source.id)));
    }
    await settled();
    for (const instance of this.instances(() => true)) {
      const { source, at, props } = instance;
      const complete = this.followPaths(instance);
      if (source.component === "Text") screen.texts.push(this.read(instance));
      this.checkLabels(instance);
      if (source.children?.componentId !== undefined) this.countRows(instance);
      if (source.action) {
        const actions = await this.press(instance);
        if (props.isValid === false) {
          screen.disabled.push(source.id);
          screen.reasons.push(props.validationErrors ?? []);
        } else screen.actions.push(...actions);
      }
      // A function that is given nothing fails too, which would only be an echo.
      if (this.errors.length && complete && !instance.component.badPattern) {
        this.play.report("client/expression", at, `\`${source.id}\` fails in the client: ${reason(this.errors[0])}`);
      }
    }
    for (const { found, missing } of this.reads.values()) {
      if (missing) this.play.report("client/dead-path", ...missing, found ? "warning" : "error");
    }
  }

  /** Each component in each of its rows, in tree order. Templates and the wanted types have `props`. */
  *instances(wanted) {
    const pending = [["root", "/"]];
    for (let count = 0; pending.length; count++) {
      const [id, scope] = pending.pop();
      const component = this.components.get(id);
      if (!component) continue;
      const { source, at } = component;
      if (count >= MAX_INSTANCES) {
        const most = MAX_INSTANCES.toLocaleString("en-US");
        return this.play.report("client/too-large", at, `the surface draws more than ${most} components`);
      }
      const template = source.children?.componentId !== undefined;
      let props = source;
      if (template || wanted(source.component)) {
        let subscription;
        this.errors = [];
        try {
          const context = new core.ComponentContext(this.surface, id, scope);
          const binder = new core.GenericBinder(context, this.surface.catalog.components.get(source.component).schema);
          subscription = binder.subscribe(() => {});
          props = binder.snapshot;
          yield { component, source, at, scope, props, data: context.dataContext };
        } catch (error) {
          this.play.report("client/expression", at, `\`${id}\` fails in the client: ${reason(error)}`);
          continue;
        } finally {
          subscription?.unsubscribe();
        }
      }
      const rows = template ? rowsOf(props).map((row) => [row.id, row.basePath]) : [];
      const fixed = [source.child, source.trigger, source.content, ...(source.tabs ?? []).map((tab) => tab.child)]
        .concat(template ? [] : (source.children ?? []))
        .filter((child) => child !== undefined);
      for (const child of [...rows, ...fixed.map((child) => [child, scope])].reverse()) pending.push(child);
    }
  }

  /** A pattern is tried by itself, so that it is judged even in a list with no rows. */
  tryPatterns(component) {
    for (const [value, at] of objects(component.source, component.at)) {
      if (value.call !== "regex" || typeof value.args?.pattern !== "string") continue;
      try {
        const args = { value: "", pattern: value.args.pattern };
        this.surface.catalog.invoker("regex", args, new core.DataContext(this.surface, "/"));
      } catch (error) {
        component.badPattern = true;
        const message = `the client rejects the pattern, so the check never passes: ${reason(error)}`;
        this.play.report("client/bad-regex", [...at, "args", "pattern"], message);
      }
    }
  }

  /** Whether every path that the instance reads leads to a value. */
  followPaths({ component, source, at, scope, data }) {
    let complete = true;
    for (const binding of component.bindings) {
      const [path, within] = binding;
      if (!this.reads.has(binding)) this.reads.set(binding, {});
      const read = this.reads.get(binding);
      const absolute = data.resolvePath(path);
      if (this.surface.dataModel.get(absolute) !== undefined) {
        read.found = true;
        continue;
      }
      complete = false;
      const isContextKey = within.length === 4 && within[2] === "context";
      if (read.missing || isContextKey || this.drafts.has(absolute)) continue;
      const message = `\`${source.id}\` reads \`${absolute}\`, where the data model has nothing`;
      read.missing = [[...at, ...within], message, this.pathHelp(path, scope, data)];
    }
    return complete;
  }

  pathHelp(path, scope, data) {
    if (/^\.\.?\//.test(path)) return "a path has no `./` or `../`: copy the value into the row";
    const other = path.startsWith("/") ? path.slice(1) : `/${path}`;
    if (scope === "/" || this.surface.dataModel.get(data.resolvePath(other)) === undefined) return undefined;
    return `write \`${other}\`: in a template, only a path with no leading slash starts at the row`;
  }

  read({ source, at, props: { text } }) {
    const here = [...at, "text"];
    if (isObject(text)) {
      const shown = Array.isArray(text) ? "an array, which shows run together" : "an object, which shows as `[object Object]`";
      this.play.report("client/not-text", here, `the text of \`${source.id}\` is ${shown}`, "bind it to a string");
      return JSON.stringify(text);
    }
    if (this.play.job.markdown && (source.variant ?? "body") === "body" && /^[-+*]( .*)?$/.test(text)) {
      const message = `Markdown turns the \`${text[0]}\` that starts \`${source.id}\` into a bullet`;
      this.play.report("client/markdown", here, message, "if it is no list, put a backslash before it", "warning");
    }
    return String(text ?? "");
  }

  checkLabels({ source, at, props }) {
    const labels = [["label"], ["description"], ["accessibility", "label"]];
    for (const [list, key] of [["tabs", "title"], ["options", "label"]]) {
      if (Array.isArray(props[list])) labels.push(...props[list].map((_, index) => [list, index, key]));
    }
    for (const steps of labels.filter((steps) => isObject(steps.reduce((value, step) => value?.[step], props)))) {
      const message = `the ${steps.at(-1)} of \`${source.id}\` is an object or an array, not text`;
      this.play.report("client/not-text", [...at, ...steps], message, "bind it to a string");
    }
  }

  countRows({ source, at, data, props }) {
    const here = [...at, "children"];
    const path = data.resolvePath(source.children.path);
    const list = this.surface.dataModel.get(path);
    const drawn = rowsOf(props).length;
    if (list === undefined) return;
    if (!Array.isArray(list)) {
      const message = `\`${source.id}\` draws no rows, because \`${path}\` is not an array`;
      this.play.report("client/not-a-list", here, message, undefined, list === null ? "warning" : "error");
    } else if (drawn < list.length) {
      this.play.report("client/dropped-rows", here, `\`${source.id}\` draws ${drawn} of the ${list.length} rows of \`${path}\``);
    } else if (drawn > MAX_ROWS) {
      const message = `\`${source.id}\` has ${drawn} rows, and clients from 0.12 draw only ${MAX_ROWS}`;
      this.play.report("client/dropped-rows", here, message, undefined, "warning");
    }
  }

  /** The actions that one press sends. */
  async press({ source, at, scope, data, props }) {
    const { play } = this;
    const { event } = source.action;
    const here = [...at, "action"];
    play.sent = [];
    try {
      await props.action();
      await settled();
    } catch (error) {
      play.report("client/dead-button", here, `pressing \`${source.id}\` throws: ${reason(error)}`);
      return [];
    }
    if (event && !play.sent.length) {
      const cause = this.errors.length ? `: ${reason(this.errors.splice(0)[0])}` : "";
      play.report("client/dead-button", here, `pressing \`${source.id}\` sends nothing${cause}`);
    }
    // The host gets what survives as JSON.
    const actions = JSON.parse(JSON.stringify(play.sent));
    for (const [key, value] of Object.entries(event?.context ?? {})) {
      if (actions.every((action) => Object.hasOwn(action.context, key))) continue;
      const where = [...here, "event", "context", key];
      const lost = `pressing \`${source.id}\` sends no \`${key}\``;
      const path = typeof value.path === "string" && data.resolvePath(value.path);
      if (!path || this.surface.dataModel.get(path) !== undefined) {
        play.report("client/lost-key", where, lost);
      } else if (this.drafts.has(path)) {
        play.report("client/lost-key", where, `${lost} until its input is touched`, `seed \`${path}\` in the data model`, "warning");
      } else {
        const message = `${lost}, because the data model has nothing at \`${path}\``;
        play.report("client/lost-key", where, message, this.pathHelp(value.path, scope, data));
      }
    }
    return actions;
  }
}

for (const line of (await readAll(process.stdin)).split("\n")) {
  const play = new Play(JSON.parse(line));
  await play.run();
  process.stdout.write(`\n\x1e${JSON.stringify({ faults: [...play.faults.values()], ...play.screen })}\n`);
}
