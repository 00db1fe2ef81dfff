// The copy of @a2ui/web_core under test, whose folder is the process's argument.

import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const { resolve } = createRequire(join(process.argv[2], "package.json"));
export const core = await import(pathToFileURL(resolve("@a2ui/web_core/v0_9")));
export const basic = await import(pathToFileURL(resolve("@a2ui/web_core/v0_9/basic_catalog")));

export const settled = () => new Promise(setImmediate);
export const isObject = (value) => typeof value === "object" && value !== null;
export const reason = (error) => String(error?.message ?? error).replace(/\s+/g, " ").slice(0, 300);
export const valueAt = (value, steps) => steps.reduce((inner, step) => inner?.[step], value);

/** Every object within a value, with its pointer. */
export function* objects(value, at = []) {
  if (!isObject(value)) return;
  yield [value, at];
  for (const [key, item] of Object.entries(value)) {
    yield* objects(item, [...at, Array.isArray(value) ? Number(key) : key]);
  }
}

// Every path that the client reads goes through `resolvePath`, those in a `formatString` template too.
let asked;
const { resolvePath } = core.DataContext.prototype;
core.DataContext.prototype.resolvePath = function (path) {
  asked?.add(path);
  return resolvePath.call(this, path);
};

/** Have the client work out an expression. Returns its value, and the paths that it read as they are written. */
export function evaluate(data, expression) {
  const paths = new Set();
  asked = paths;
  try {
    const bound = data.subscribeDynamicValue(expression, () => {});
    const { value } = bound;
    bound.unsubscribe();
    return { value, paths: [...paths] };
  } finally {
    asked = undefined;
  }
}
