
// What stands in for a component of a host's own catalog: its type, its values, its actions and its children.
// This file is bundled after entry.js, and uses its imports.

const valueAt = (value, steps) => steps.reduce((inner, step) => inner?.[step], value);

/** The parts that parts.py found, by the model of their component. */
export const partsOf = new WeakMap();

/** Each literal or expression within `source`, as its pointer and its value. Those in `skipped` are left out. */
function* leaves(source, value, at, skipped) {
  if (skipped.has(at.join("/"))) return;
  const isWhole = typeof source !== "object" || source === null || "path" in source || "call" in source;
  if (isWhole || (Array.isArray(source) && source.every((item) => typeof item !== "object"))) yield [at, value];
  else for (const key of Object.keys(source)) yield* leaves(source[key], value?.[key], [...at, key], skipped);
}

class Placeholder extends A2uiLitElement {
  render() {
    const { props } = this.controller;
    const model = this.context.componentModel;
    const parts = partsOf.get(model) ?? [];
    const having = (...roles) => parts.filter(([role]) => roles.includes(role)).map(([, at]) => at);
    const children = having("ComponentId", "ChildList");
    const skipped = new Set([...children, ...having("Action", "CheckRule")].map((at) => at.join("/")));
    for (const at of children) if (typeof at.at(-1) === "number") skipped.add(at.slice(0, -1).join("/"));
    const values = Object.entries(model.properties).flatMap(([key, source]) => [...leaves(source, props[key], [key], skipped)]);
    const line = ([at, value]) =>
      html`<dt>${at.join(".")}</dt><dd>${typeof value === "string" ? value : JSON.stringify(value)}</dd>`;
    const button = (at) =>
      html`<button ?disabled=${props.isValid === false} @click=${() => valueAt(props, at)()}>${at.join(".")}</button>`;
    return html`
      <fieldset class="placeholder">
        <legend>${model.type}</legend>
        <dl>${values.map(line)}</dl>
        ${children.flatMap((at) => valueAt(props, at)).map((child) => this.renderNode(child))}
        ${having("Action").map(button)} ${this.renderValidationErrors()}
      </fieldset>
    `;
  }
}

export const placeholder = { tagName: "planish-placeholder", element: Placeholder };
