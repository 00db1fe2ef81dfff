// A host's own catalog, ready to run. The gallery bundles this file too, so both load a catalog alike.

// Stand in for a function of the host's, whose code is in no catalog. It gives some value of its type, and a
// boolean is true, so that a check passes.
function standIn({ name, returnType, schema }) {
  const results = { string: `${name}(…)`, number: 0, boolean: true, array: [], object: {}, any: `${name}(…)` };
  // The schema describes the arguments as they are written. Their values are for the host to judge.
  const lenient = Object.create(schema, { parse: { value: (args) => args } });
  return { name, returnType, schema: lenient, execute: () => results[returnType], isStandIn: true };
}

/** Load a catalog. A function with the name of a basic one is taken to be that one. */
export function customCatalog(Catalog, basicCatalog, document, implement = (component) => component) {
  const catalog = Catalog.fromJson(document);
  const functions = [...catalog.functions.values()].map((api) => basicCatalog.functions.get(api.name) ?? standIn(api));
  return catalog.withEntries([...catalog.components.values()].map(implement), functions);
}
