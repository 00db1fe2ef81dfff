// Draw one surface without a screen, and look at each component in each of its rows.

import { core, evaluate, isObject, objects, reason, settled, valueAt } from "./client.mjs";
import { Gates } from "./gates.mjs";

const MAX_ROWS = 10_000;
const WANTED = { DynamicNumber: "a number", DynamicBoolean: "true or false", DynamicStringList: "a list of strings" };

// A template whose path is "" comes back unresolved.
const rowsOf = (children) => (Array.isArray(children) ? children : []);

/** One surface, as it stands after its last message. */
export class View {
  components = new Map();
  // The absolute paths that inputs write, and those above them. These may be absent until someone types.
  drafts = new Set();
  // For each path of each expression, whether any row has it, and the first row that lacks it.
  reads = new Map();
  errors = [];

  constructor(play, surface) {
    this.play = play;
    this.surface = surface;
    this.gates = new Gates(play, surface);
    surface.onError.subscribe((error) => void this.errors.push(error));
  }

  async inspect(screen) {
    for (const component of this.components.values()) this.tryPatterns(component);
    const fill = new Map(this.play.job.fill);
    for (const instance of this.instances((component) => component.writes.length || component.mayWrite.length)) {
      const { component, source, data, props } = instance;
      this.gates.addInput(instance);
      for (const path of component.writes) {
        const steps = data.resolvePath(path).split("/");
        for (; steps.length > 1; steps.pop()) this.drafts.add(steps.join("/"));
      }
      if (component.writes.length && fill.has(source.id)) props.setValue(structuredClone(fill.get(source.id)));
    }
    await settled();
    for (const instance of this.instances(() => true)) {
      const { component, source, at, props } = instance;
      const complete = this.followPaths(instance);
      if (source.component === "Text") screen.texts.push(this.read(instance));
      for (const template of component.templates) this.countRows(instance, template);
      for (const action of component.actions) {
        const actions = await this.press(instance, action);
        if (props.isValid === false) {
          screen.disabled.push(source.id);
          screen.reasons.push(props.validationErrors ?? []);
        } else screen.actions.push(...actions);
      }
      // A function also fails when a path gives it nothing. That would only echo the dead path.
      if (this.errors.length && complete && !component.badPattern) {
        this.play.report("client/expression", at, `\`${source.id}\` fails in the client: ${reason(this.errors[0])}`);
      }
      // A button that stays disabled for a dead path or a bad pattern would be an echo too.
      if (component.actions.length && !component.badPattern && !component.hasDeadPath) this.gates.addButton(instance);
    }
    for (const { found, missing } of this.reads.values()) {
      if (missing) this.play.report("client/dead-path", ...missing, found ? "warning" : "error");
    }
    this.gates.report();
  }

  /** Each component in each of its rows, in tree order. Only templates and the wanted components are yielded. */
  *instances(wanted) {
    const { maxInstances } = this.play.job.host;
    const pending = [["root", "/"]];
    for (let count = 0; pending.length; count++) {
      const [id, scope] = pending.pop();
      const component = this.components.get(id);
      if (!component) continue;
      const { source, at } = component;
      if (count >= maxInstances) {
        const most = maxInstances.toLocaleString("en-US");
        return this.play.report("client/too-large", at, `the surface draws more than ${most} components`);
      }
      let props = source;
      if (component.templates.length || wanted(component)) {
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
      const children = component.children.flatMap(({ role, value, within }) =>
        role === "ChildList" ? rowsOf(valueAt(props, within)).map((row) => [row.id, row.basePath]) : [[value, scope]],
      );
      for (const child of children.reverse()) pending.push(child);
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

  /** Judge each expression of the instance. Returns whether every path that they read leads to a value. */
  followPaths(instance) {
    const { component, source, at, scope, data } = instance;
    let complete = true;
    for (const expression of component.expressions) {
      const { value, paths } = evaluate(data, expression.value);
      this.checkType(instance, expression, value);
      for (const path of paths) {
        const key = JSON.stringify([at, expression.within, path]);
        if (!this.reads.has(key)) this.reads.set(key, {});
        const read = this.reads.get(key);
        const absolute = data.resolvePath(path);
        if (!component.writes.includes(path)) this.gates.used.add(absolute);
        if (this.surface.dataModel.get(absolute) !== undefined) {
          read.found = true;
          continue;
        }
        complete = false;
        // A context key with nothing behind it is reported as lost, when its button is pressed.
        const isContextKey = expression.role === "context" && !expression.value.call;
        if (read.missing || isContextKey || this.drafts.has(absolute)) continue;
        component.hasDeadPath = true;
        const message = `\`${source.id}\` reads \`${absolute}\`, where the data model has nothing`;
        read.missing = [[...at, ...expression.within], message, this.pathHelp(path, scope, data)];
      }
    }
    return complete;
  }

  pathHelp(path, scope, data) {
    const exists = (other) => this.surface.dataModel.get(data.resolvePath(other)) !== undefined;
    if (/^\.\.?\//.test(path)) return "a path has no `./` or `../`: copy the value into the row";
    const slashed = path.replaceAll(".", "/");
    if (slashed !== path && exists(slashed)) return `write \`${slashed}\`: the steps of a path are joined by \`/\``;
    const other = path.startsWith("/") ? path.slice(1) : `/${path}`;
    if (scope === "/" || !exists(other)) return undefined;
    return `write \`${other}\`: in a template, only a path with no leading slash starts at the row`;
  }

  checkType({ source, at }, { role, within }, value) {
    if (!isObject(value)) return;
    const here = [...at, ...within];
    const subject = `the ${within.findLast((step) => typeof step === "string")} of \`${source.id}\``;
    const isArray = Array.isArray(value);
    if (role === "DynamicString") {
      const shown = isArray ? "an array, which shows run together" : "an object, which shows as `[object Object]`";
      this.play.report("client/not-text", here, `${subject} is ${shown}`, "bind it to a string");
    } else if (role in WANTED && !(role === "DynamicStringList" && isArray && !value.some(isObject))) {
      const found = isArray ? `an array${value.some(isObject) ? " of objects" : ""}` : "an object";
      this.play.report("client/wrong-type", here, `${subject} is ${found}`, `bind it to ${WANTED[role]}`);
    }
  }

  read({ source, at, props: { text } }) {
    const here = [...at, "text"];
    if (isObject(text)) return JSON.stringify(text);
    if (this.play.job.host.markdown && (source.variant ?? "body") === "body" && /^[-+*]( .*)?$/.test(text)) {
      const message = `Markdown turns the \`${text[0]}\` that starts \`${source.id}\` into a bullet`;
      this.play.report("client/markdown", here, message, "if it is no list, put a backslash before it", "warning");
    }
    return String(text ?? "");
  }

  countRows({ source, at, data, props }, { value, within }) {
    const here = [...at, ...within];
    const path = data.resolvePath(value.path);
    const list = this.surface.dataModel.get(path);
    const drawn = rowsOf(valueAt(props, within)).length;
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
  async press({ source, at, scope, data, props }, { value: { event }, within }) {
    const { play } = this;
    const here = [...at, ...within];
    play.sent = [];
    try {
      await valueAt(props, within)();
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
      const path = typeof value?.path === "string" && data.resolvePath(value.path);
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
