// A component as it was sent, sorted into the parts that parts.py found from its schema.

import { basic, isObject, valueAt } from "./client.mjs";

const BASIC = new Set(basic.BASIC_COMPONENTS.map((api) => api.name));
const BASIC_INPUTS = new Set(["TextField", "CheckBox", "ChoicePicker", "Slider", "DateTimeInput"]);

/** The values of a part that the client works out. An action's own function is only called by a press. */
function expressionsOf({ role, value, within }) {
  const members = (role, ...steps) =>
    Object.entries(valueAt(value, steps) ?? {}).map(([key, value]) => ({ role, value, within: [...within, ...steps, key] }));
  switch (role) {
    case "Action":
      return [...members("context", "event", "context"), ...members("argument", "functionCall", "args")];
    case "ChildList":
      return [{ role, value: { path: value.path }, within }];
    case "CheckRule":
      return [{ role, value: value.condition, within: [...within, "condition"] }];
    default:
      return role.startsWith("Dynamic") ? [{ role, value, within }] : [];
  }
}

export class Component {
  constructor(source, at, found) {
    const parts = found.map(([role, within]) => ({ role, within, value: valueAt(source, within) }));
    const having = (...roles) => parts.filter(({ role }) => roles.includes(role));
    this.source = source;
    this.at = at;
    this.children = having("ComponentId", "ChildList");
    this.templates = having("ChildList");
    this.actions = having("Action");
    this.checks = having("CheckRule");
    this.expressions = parts.flatMap(expressionsOf).filter(({ value }) => isObject(value));

    const bindings = parts.filter(({ role, value }) => role.startsWith("Dynamic") && typeof value.path === "string");
    const isInput = BASIC_INPUTS.has(source.component) || having("Checkable").length > 0;
    // The path that an input writes.
    this.writes = bindings.filter(({ within }) => isInput && within.join() === "value").map(({ value }) => value.path);
    // No schema says which bindings a host's own component writes, and the client lets it write them all.
    this.mayWrite = BASIC.has(source.component) ? [] : bindings.map(({ value }) => value.path);
  }
}
