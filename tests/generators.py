"""Seeded surfaces and values. They are made canonical by the rules in the docs, not by the product."""

import contextlib
import copy

from toolchain.base.diagnostics import Refused
from toolchain.surface.reader import read_surface
from toolchain.surface.writer import surface_json

INTEGERS = {f"u{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)}
INTEGERS |= {f"s{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)}
PRIMITIVES = ["bool", "string", "char", "f32", "f64", *INTEGERS]
NAMES = [
    "id",
    "path",
    "call",
    "constructor",
    "prototype",
    "value",
    "some",
    "none",
    "ok",
    "a-b",
    "a_b",
    "X",
    "x",
]
NAMES += ["name", "type", "root", "items", "toString", "n1"]
TEXTS = [
    "Plain",
    "  padded  ",
    "two\nlines",
    "a\r\nb\ttab",
    '<b>&amp;"q"</b>',
    "__init__.py",
    "C:\\*.o",
    "- x",
    "1. one",
    "# h",
    "${/secret}",
    "[a](https://example.com)",
    "~/x",
    "日本語 é 😀",
    "null",
    "1.0,",
]


def random_type(rng, depth=3):
    if depth == 0 or rng.random() < 0.45:
        return rng.choice(PRIMITIVES)

    def inner():
        return random_type(rng, depth - 1)

    names = rng.sample(NAMES, rng.randint(1, 3))
    match kind := rng.choice(
        ["option", "option", "list", "tuple", "record", "enum", "flags", "variant", "result"]
    ):
        case "option" | "list":
            return {kind: inner()}
        case "tuple":
            return {kind: [inner() for _ in names]}
        case "record":
            return {kind: [{"name": name, "type": inner()} for name in names]}
        case "variant":
            return {kind: [{"name": name, **maybe(rng, type=inner())} for name in names]}
        case "result":
            return {kind: maybe(rng, ok=inner(), err=inner())}
        case _:
            return {kind: names}


def random_value(rng, type):
    if isinstance(type, str):
        return _random_primitive(rng, type)
    ((kind, detail),) = type.items()
    match kind:
        case "option":
            value = random_value(rng, detail)
            nested = isinstance(detail, dict) and "option" in detail
            return None if rng.random() < 0.35 else {"some": value} if nested else value
        case "list":
            return [random_value(rng, detail) for _ in range(rng.randint(0, 3))]
        case "tuple":
            return [random_value(rng, item) for item in detail]
        case "record":
            return {field["name"]: random_value(rng, field["type"]) for field in detail}
        case "enum":
            return rng.choice(detail)
        case "flags":
            return [name for name in detail if rng.random() < 0.5]
        case _:
            cases = (
                detail if kind == "variant" else [{"name": n, "type": detail.get(n)} for n in ("ok", "err")]
            )
            case = rng.choice(cases)
            return {case["name"]: random_value(rng, case["type"]) if case.get("type") else None}


def random_surface(rng, id="random.main"):
    numbers = iter(range(1000))
    sections = [_random_section(rng, numbers, 2) for _ in range(rng.randint(1, 3))]
    scopes = list(scopes_of(sections))
    intents = {}
    for name in rng.sample(NAMES, rng.randint(0, 4)):
        scope = rng.choice(scopes)
        scope[-1].setdefault("intents", []).append(name)
        shared = [other[-1] for other in scopes if not any(section.get("collection") for section in other)]
        intents[name] = _random_intent(rng, scope, [*scope, *shared])
    surface = {"version": 2, "id": id, "title": rng.choice(TEXTS), **maybe(rng, meaning=rng.choice(TEXTS))}
    surface |= {"sections": sections, **({"intents": dict(sorted(intents.items()))} if intents else {})}
    return copy.deepcopy(surface)


def random_data(rng, surface):
    def section_type(section):
        inner = [{"name": s["name"], "type": section_type(s)} for s in section.get("sections", [])]
        row = {"record": [*section.get("fields", []), *inner]}
        return {"list": row} if section.get("collection") else row

    return random_value(rng, section_type({"sections": surface["sections"]}))


def scopes_of(sections, around=()):
    for section in sections:
        yield (*around, section)
        yield from scopes_of(section.get("sections", []), (*around, section))


def nearest(name, scope):
    found = [
        (section, field) for section in scope for field in section.get("fields", []) if field["name"] == name
    ]
    return found[-1] if found else (None, None)


def maybe(rng, **members):
    return {key: value for key, value in members.items() if rng.random() < 0.5}


def _described(rng):
    return maybe(rng, label=rng.choice(TEXTS), meaning=rng.choice(TEXTS))


def _random_primitive(rng, name):
    if name in INTEGERS:
        low, high = INTEGERS[name]
        number = rng.choice([low, high, 0, 5, rng.randint(low, high)])
        return number if abs(number) < 2**53 else str(number)
    choices = {
        "bool": [True, False],
        "string": [*TEXTS, "", "\x00\x1b", "\uffff"],
        "char": ["a", "*", "😀", "\n", " "],
        "f32": [0, 0.1, -2.5, 16777216, 3.4028235e38],
        "f64": [0, 0.1, -5, 1e21, 1.7976931348623157e308],
    }
    return rng.choice(choices[name])


def _random_section(rng, numbers, depth):
    section = {"name": f"part{next(numbers)}", **_described(rng)}
    section |= maybe(rng, collection=True, empty=rng.choice(TEXTS))
    fields = [
        {
            "name": name,
            **_described(rng),
            **maybe(rng, role=rng.choice(["title", "status", "hidden"]), empty=rng.choice(TEXTS)),
            "type": random_type(rng),
        }
        for name in rng.sample(NAMES, rng.randint(0, 4))
    ]
    inner = [_random_section(rng, numbers, depth - 1) for _ in range(rng.randint(0, depth))]
    return section | {key: value for key, value in (("fields", fields), ("sections", inner)) if value}


def _random_intent(rng, scope, reachable):
    fields = [(section, field) for section in reachable for field in section.get("fields", [])]
    conditions = [
        f"{section['name']}.{field['name']}"
        for section, field in fields
        if field["type"] == "bool"
        or (isinstance(field["type"], dict) and {"option", "list"} & set(field["type"]))
    ]
    conditions += [
        f"{s['name']}.{sub['name']}"
        for s in reachable
        for sub in s.get("sections", [])
        if sub.get("collection")
    ]
    context = {}
    for name in rng.sample(NAMES, rng.randint(0, 4)):
        type, roll = random_type(rng), rng.random()
        if roll < 0.45 and fields:
            section, field = rng.choice(fields)
            name, type = rng.choice([name, field["name"]]), field["type"]
            source = (
                {} if nearest(name, scope)[1] is field else {"field": f"{section['name']}.{field['name']}"}
            )
        elif roll < 0.65:
            source = {"value": random_value(rng, type)}
        else:
            source = {"input": True, **maybe(rng, default=random_value(rng, type))}
        context[name] = {"name": name, **_described(rng), "type": type, **source}
    return {
        "label": rng.choice(TEXTS),
        **maybe(rng, meaning=rng.choice(TEXTS)),
        **({"when": rng.choice(conditions)} if conditions and rng.random() < 0.3 else {}),
        **({"context": list(context.values())} if context else {}),
        "call": "test:random/api@1.0.0#run",
    }


def edited(rng, surface):
    """Another valid surface, a few random edits away."""
    while True:
        with contextlib.suppress(Refused):
            if (result := surface_json(read_surface(_mutated(rng, surface)))) != surface:
                return result


def _mutated(rng, surface):
    surface = copy.deepcopy(surface)
    for _ in range(rng.randint(1, 3)):
        scopes = list(scopes_of(surface["sections"]))
        section = rng.choice(scopes)[-1]
        objects = list(_containers(surface, dict))
        typed = [part for part in objects if "type" in part and "name" in part and "value" not in part] or [
            {"type": "u8"}
        ]
        lists = [part for part in _containers(surface, list) if len(part) > 1] or [[0, 1]]
        target, items, fresh = rng.choice(typed), rng.choice(lists), f"new{rng.randrange(10**6)}"
        match rng.randrange(12):
            case 0:
                section["label"] = rng.choice(TEXTS)
            case 1:
                section.setdefault("fields", []).insert(0, {"name": fresh, "type": random_type(rng)})
            case 2:
                items.pop(rng.randrange(len(items)))
            case 3:
                rng.shuffle(items)
            case 4:
                target["type"] = rng.choice([random_type(rng), rng.choice(list(INTEGERS))])
            case 5:
                target["type"] = {rng.choice(["option", "option", "list"]): target["type"]}
            case 6:
                target["type"] = (
                    next(iter(target["type"].values())) if isinstance(target["type"], dict) else "s64"
                )
            case 7:
                target["name"] = fresh
            case 8:
                items.append(
                    fresh if isinstance(items[0], str) else {"name": fresh, "type": random_type(rng)}
                )
            case 9 if section.get("sections"):
                surface["sections"].append(section["sections"].pop())
            case 10 if section.get("intents"):
                rng.choice(scopes)[-1].setdefault("intents", []).append(section["intents"].pop())
            case _ if surface.get("intents"):
                scope = rng.choice(scopes)
                name = rng.choice(sorted(surface["intents"]))
                home = next((s for s in scopes if name in s[-1].get("intents", ())), scope)
                surface["intents"][name] = _random_intent(rng, home, home)
    return surface


def _containers(value, kind):
    if isinstance(value, kind):
        yield value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if key not in ("value", "default"):
                yield from _containers(inner, kind)
