// Find the buttons that no input can ever enable.
//
// A button is judged by each check that fails: can any input change what the check reads, and to a value that passes?
// Free text is taken to pass. A button that can be enabled in one row has no fault: their data disables it in the others.

import { evaluate, objects } from "./client.mjs";

const MOST_TRIES = 256;

/** A path, and each path above it. */
const lineage = (path) => path.split("/").map((_, index, steps) => steps.slice(0, index + 1).join("/"));

/** The conditions that must all hold for a condition to hold. */
const demands = (condition) =>
  condition?.call === "and" && Array.isArray(condition.args?.values) ? condition.args.values.flatMap(demands) : [condition];

/** The values that tell whether an input can pass a condition, or undefined if there are too many to try. */
function entries({ component, variant, options, min = 0, max }, condition) {
  if (component === "CheckBox") return [true, false];
  if (component === "ChoicePicker" && variant !== "multipleSelection" && Array.isArray(options)) {
    return options.map((option) => [option.value]);
  }
  if (component !== "Slider" || typeof min !== "number" || typeof max !== "number") return undefined;
  const bounds = [...objects(condition)].flatMap(([node]) => Object.values(node).filter(Number.isFinite));
  const near = bounds.flatMap((bound) => [bound - 1, bound, bound + 1]);
  return [min, max, ...near.filter((value) => min <= value && value <= max)];
}

export class Gates {
  // The component that writes each absolute path.
  inputs = new Map();
  // The paths of the objects and arrays that hold those.
  holders = new Set();
  // The absolute paths that something reads, other than their own input.
  used = new Set();
  // For each button, what keeps it disabled in its first row. It is null once a row can be enabled.
  faults = new Map();

  constructor(play, surface) {
    this.play = play;
    this.surface = surface;
    this.model = surface.dataModel;
  }

  addInput({ component, data }) {
    for (const path of [...component.writes, ...component.mayWrite].map((path) => data.resolvePath(path))) {
      // What two inputs can enter together is not worked out.
      this.inputs.set(path, this.inputs.has(path) ? {} : component.source);
      for (const above of lineage(path)) this.holders.add(above);
    }
  }

  addButton(instance) {
    const { component, props } = instance;
    if (this.faults.get(component) === null) return;
    const checks = props.isValid === false ? component.checks : [];
    const faults = checks
      .flatMap((check) => demands(check.value.condition).map((condition) => this.judge(instance, check, condition)))
      .filter(Boolean);
    if (!faults.length) this.faults.set(component, null);
    else if (!this.faults.has(component)) this.faults.set(component, faults);
  }

  /** Say why a condition of a check can never pass, if that is so. */
  judge({ component, data }, check, condition) {
    const { value, paths } = evaluate(data, condition);
    const calls = [...objects(condition)].map(([node]) => this.surface.catalog.functions.get(node.call));
    if (value || calls.some((call) => call?.isStandIn)) return undefined;
    const read = paths.map((path) => data.resolvePath(path));
    const entered = read.filter((path) => this.holders.has(path) || lineage(path).some((above) => this.inputs.has(above)));
    if (!read.length || condition.args?.min > condition.args?.max) return { check, cause: "fails whatever is entered" };
    if (entered.length) {
      const isFutile = entered.length === read.length && !this.canPass(data, condition, entered);
      return isFutile && { check, cause: "fails for every value that its inputs offer" };
    }
    if (read.some((path) => this.isEmptyOffer(component, data, path))) return undefined;
    return { check, cause: `reads \`${read[0]}\`, which no input writes`, read };
  }

  /** Whether a path holds an empty list within a draft that the button sends: the data offers nothing to choose. */
  isEmptyOffer(component, data, path) {
    const list = this.model.get(path);
    const sent = component.expressions.filter(({ role, value }) => role === "context" && value.path);
    return Array.isArray(list) && !list.length && sent.some(({ value }) => path.startsWith(`${data.resolvePath(value.path)}/`));
  }

  /** Try what the inputs at the paths can enter, and leave the data as it was. */
  canPass(data, condition, paths) {
    const choices = paths.map((path) => entries(this.inputs.get(path) ?? {}, condition));
    if (choices.includes(undefined) || choices.reduce((count, { length }) => count * length, 1) > MOST_TRIES) return true;
    const before = paths.map((path) => this.model.get(path));
    const passes = (index) =>
      index === paths.length
        ? evaluate(data, condition).value
        : choices[index].some((entry) => {
            this.model.set(paths[index], entry);
            return passes(index + 1);
          });
    const passed = passes(0);
    paths.forEach((path, index) => this.model.set(path, before[index]));
    return passed;
  }

  /** Whether a check waits for a person, not for the host: it reads blank text, or an input like it goes nowhere. */
  awaitsEntry(path) {
    const value = this.model.get(path);
    const isStray = (input) => !lineage(input).some((above) => this.used.has(above));
    const isAlike = (input) => typeof this.model.get(input) === typeof value;
    return value === "" || [...this.inputs.keys()].some((input) => isAlike(input) && isStray(input));
  }

  report() {
    for (const [{ source, at }, faults] of this.faults) {
      for (const { check, cause, read } of faults ?? []) {
        const message = `no input can enable \`${source.id}\`: its check ${cause}`;
        const isCertain = !read || read.some((path) => this.awaitsEntry(path));
        const help = read && `bind an input to that path${isCertain ? "" : ", unless the host is to change it"}`;
        this.play.report("client/never-enabled", [...at, ...check.within], message, help, isCertain ? "error" : "warning");
      }
    }
  }
}
