// A second reading of the value rules in docs/reference/surfaces.md, which shares nothing with the toolchain.
//
// Standard input is an array of cases, each with `type` and `json`. The output has, for each,
// `canonical` or `code`.

import { readFileSync } from "node:fs";

class Fault extends Error {}

/** A number as it was written, which `JSON.parse` would have rounded. */
class Numeral {
  constructor(text) {
    this.text = text;
  }
}

function refuse(code) {
  throw new Fault(`value/${code}`);
}

function expect(holds, code = "wrong-type") {
  if (!holds) refuse(code);
}

/** Objects become maps, so that no key is inherited. */
function parse(text) {
  const tokens = text.match(/"(?:[^"\\]|\\.)*"|[[\]{}]|[^\s,:[\]{}"]+/g).reverse();
  const until = (end) => {
    const items = [];
    while (tokens.at(-1) !== end) items.push(next());
    tokens.pop();
    return items;
  };
  const next = () => {
    const token = tokens.pop();
    if (token === "[") return until("]");
    if (token === "{") return new Map(until("}").flatMap((key, i, all) => (i % 2 ? [] : [[key, all[i + 1]]])));
    return /^[-\d]/.test(token) ? new Numeral(token) : JSON.parse(token);
  };
  return next();
}

function whole({ text }) {
  const [, sign, before, after = "", exponent = "0"] = text.match(/^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i);
  const digits = (before + after).replace(/0+$/, "");
  if (!digits) return 0n;
  const zeros = Number(exponent) + before.length - digits.length;
  expect(zeros >= 0);
  expect(zeros <= 20, "out-of-range");
  return BigInt(sign + digits + "0".repeat(zeros));
}

function integer(signed, bits, value) {
  const quoted = bits === 64 && typeof value === "string" && /^(0|-?[1-9]\d*)$/.test(value);
  expect(quoted || value instanceof Numeral);
  const number = quoted ? BigInt(value) : whole(value);
  expect((signed ? BigInt.asIntN : BigInt.asUintN)(bits, number) === number, "out-of-range");
  return Number.isSafeInteger(Number(number)) ? Number(number) : String(number);
}

function float(bits, value) {
  expect(value instanceof Numeral);
  const number = bits === 32 ? Math.fround(Number(value.text)) : Number(value.text);
  expect(Number.isFinite(number), "out-of-range");
  if (bits === 64) return number;
  for (let places = 0; ; places++) {
    const [mantissa, exponent] = number.toExponential(places).split("e");
    // Above a power of two the floats lie twice as far apart, so a neighbour may read back instead.
    const nearest = Number(mantissa.replace(".", ""));
    const candidates = [0, 1, -1].map((step) => Number(`${nearest + step}e${exponent - places}`));
    const found = candidates.find((candidate) => Math.fround(candidate) === number);
    if (found !== undefined) return found;
  }
}

function name(names, value) {
  expect(typeof value === "string");
  expect(names.includes(value), "unknown-case");
  return value;
}

function oneCase(cases, value) {
  expect(value instanceof Map && value.size === 1);
  const [[key, payload]] = value;
  const { type } = cases.find((each) => each.name === key) ?? refuse("unknown-case");
  expect(type !== undefined || payload === null);
  return { [key]: type === undefined ? null : read(type, payload) };
}

const compound = {
  option(inner, value) {
    if (value === null) return null;
    if (!inner.option) return read(inner, value);
    expect(value instanceof Map && value.size === 1 && value.has("some"));
    return { some: read(inner, value.get("some")) };
  },
  list(inner, value) {
    expect(Array.isArray(value));
    return value.map((item) => read(inner, item));
  },
  tuple(types, value) {
    expect(Array.isArray(value) && value.length === types.length);
    return types.map((type, index) => read(type, value[index]));
  },
  record(fields, value) {
    expect(value instanceof Map);
    for (const key of value.keys()) expect(fields.some((field) => field.name === key), "unknown-key");
    for (const field of fields) expect(value.has(field.name) || field.type.option, "missing-key");
    return Object.fromEntries(fields.map((field) => [field.name, read(field.type, value.get(field.name) ?? null)]));
  },
  enum: name,
  flags(names, value) {
    expect(Array.isArray(value));
    const chosen = new Set(value.map((item) => name(names, item)));
    expect(chosen.size === value.length, "duplicate-flag");
    return names.filter((each) => chosen.has(each));
  },
  variant: oneCase,
  result: (sides, value) => oneCase(["ok", "err"].map((side) => ({ name: side, type: sides[side] })), value),
};

function read(type, value) {
  if (typeof type === "object") {
    const [[kind, members]] = Object.entries(type);
    return compound[kind](members, value);
  }
  if (type === "bool") {
    expect(typeof value === "boolean");
    return value;
  }
  if (type === "string" || type === "char") {
    expect(typeof value === "string");
    expect(value.isWellFormed() && (type === "string" || [...value].length === 1), "out-of-range");
    return value;
  }
  const bits = Number(type.slice(1));
  return type[0] === "f" ? float(bits, value) : integer(type[0] === "s", bits, value);
}

function answer({ type, json }) {
  try {
    const indented = JSON.stringify(read(type, parse(json)), null, 1);
    return { canonical: indented.replace(/,\n */g, ", ").replace(/\n */g, "") };
  } catch (error) {
    if (error instanceof Fault) return { code: error.message };
    throw error;
  }
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(answer)));
