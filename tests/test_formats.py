"""How `format`, `unit`, `decimals` and `cases` make a value read."""

import html
import random
import re

import pytest
from markdown_it import MarkdownIt

from toolchain.a2ui.lower import Lowering, lower
from toolchain.surface.reader import read_surface

USD = {"unit": "USD", "decimals": 2}
CASES = {"cases": {"a": {"label": "*Alpha*", "tone": "bad"}, "b": {"tone": "good"}}}
RENDERER = MarkdownIt("js-default", {"html": True})


def shown(type, keys, values, *, plain=False):
    """What shows each of the values, in a field with the keys."""
    section = {"name": "a", "collection": True, "fields": [{"name": "x", "type": type, **keys}]}
    surface = read_surface({"version": 2, "id": "s", "title": "T", "sections": [section]})
    messages = lower(surface, {"a": [{"x": value} for value in values]}, Lowering(plain=plain))
    rows = messages[2]["updateDataModel"]["value"]["rows_a"]
    return [row["show_x"] if "show_x" in row else row["lines_x"] + row["note_x"] for row in rows]


def random_texts(pieces):
    rng = random.Random(5)
    return ["".join(rng.choices(pieces, k=rng.randint(1, 9))) for _ in range(3_000)]


@pytest.mark.parametrize(
    ("type", "keys", "value", "text"),
    [
        ("u32", USD, 123450, "1,234.50 USD"),
        ("s32", USD, -5, "-0.05 USD"),
        ("u64", USD, str(2**64 - 1), "184,467,440,737,095,516.15 USD"),
        ("u8", {"decimals": 20}, 1, "0.00000000000000000001"),
        ("u32", {"unit": "ms"}, 1234, "1,234 ms"),
        ("f64", {"unit": "km"}, -1234.5, "-1,234.5 km"),
        ("f64", {"unit": "m"}, 1.5e-30, "1.5e-30 m"),
        ("f64", {"unit": "m"}, 1e30, "1e+30 m"),
        ({"option": "u8"}, USD, None, "(none)"),
        ({"option": {"list": "u8"}}, USD, [0, 1], ["0.00 USD", "0.01 USD"]),
        ({"list": {"list": "u8"}}, USD, [[1, 2]], ["0.01 USD, 0.02 USD"]),
        ("u64", {"format": "timestamp"}, 1_798_905_451_999, "2027-01-02 15:57:31 UTC"),
        ("s64", {"format": "timestamp"}, -1, "1969-12-31 23:59:59 UTC"),
        ("u64", {"format": "timestamp"}, str(2**63), "9,223,372,036,854,775,808 ms"),
        ("f64", {"format": "timestamp"}, 1e300, "1e+300 ms"),
        ("f64", {"format": "percent"}, 0.07, "7%"),
        ("f32", {"format": "percent"}, 1 / 3, "33.33%"),
        ("f64", {"format": "percent"}, 0.999999, "≈100%"),
        ("f64", {"format": "percent"}, -1e-9, "≈0%"),
        ("u8", {"format": "percent"}, 0, "0%"),
        ("u8", {"format": "percent"}, 1, "100%"),
        ("u32", {"format": "bytes"}, 1023, "1,023 B"),
        ("s32", {"format": "bytes"}, -1536, "-1.5 KiB"),
        ("u32", {"format": "bytes"}, 1024**2 - 1, "1.0 MiB"),
        ("u64", {"format": "bytes"}, str(2**64 - 1), "16.0 EiB"),
        ("string", {"format": "date"}, "2027-01-02", "2027-01-02"),
        ("string", {"format": "secret"}, "x", "••••••••"),
        ("string", {"format": "secret", "empty": "not set"}, "", "not set"),
        ({"list": {"option": "string"}}, {"format": "secret"}, ["x", None], ["••••••••", "(none)"]),
        ("string", {"format": "url"}, "https://example.com", "https://example.com"),
        ("string", {"format": "multiline"}, "a\r\n\r\n\tb", ["a", "\xa0", "\xa0\xa0\xa0\xa0b"]),
        ("string", {"format": "code"}, " a b  c\t\n", ["\xa0a b\xa0\xa0c⇥", "\xa0"]),
        ("string", {}, "gnp\u202e.exe", "gnp⟨U+202E⟩.exe"),
        ({"enum": ["a", "b"]}, CASES, "a", "✘\xa0*Alpha*"),
        ({"flags": ["a", "b", "c"]}, CASES, ["c", "b"], "✓\xa0b, c"),
        ({"list": {"enum": ["a", "b"]}}, CASES, ["b"], ["✓\xa0b"]),
        (
            {"variant": [{"name": "a"}, {"name": "b", "type": {"enum": ["a"]}}]},
            CASES,
            {"b": "a"},
            "✓\xa0b: a",
        ),
    ],
)
def test_how_a_value_reads(type, keys, value, text):
    assert shown(type, keys, [value], plain=True) == [text]


def test_a_label_and_a_unit_stay_text():
    assert shown({"enum": ["a", "b"]}, CASES, ["a"]) == ["✘\xa0\\*Alpha\\*"]
    assert shown("u8", {"unit": "<b>"}, [1]) == ["1 \\<b>"]


def test_code_renders_with_every_character():
    texts = [text for text in random_texts([*"`~\\*<&;a \t\n", "```", "\n```\n", "    "]) if text.strip()]
    for text, marked in zip(texts, shown("string", {"format": "code"}, texts), strict=True):
        found = re.fullmatch(
            "<p><code>([^<]*)</code></p>\n|<pre><code>([^<]*)\n</code></pre>\n", RENDERER.render(marked)
        )
        assert html.unescape(found[1] or found[2]) == text


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("a\rb\0", "a␍b␀"),
        ("rm\xa0-r\u200b\u2066", "rm⟨U+00A0⟩-r⟨U+200B⟩⟨U+2066⟩"),
        ("a\u3164\U000e0041\u2028", "a⟨U+3164⟩⟨U+E0041⟩⟨U+2028⟩"),
        ("echo é 日本語 עברית x", "echo é 日本語 עברית x"),
    ],
)
def test_code_hides_no_character(text, seen):
    assert shown("string", {"format": "code"}, [text]) == [f"`{seen}`"]


def test_text_renders_with_its_blank_lines():
    texts = [text + "z" for text in random_texts([*"-=#>a|\n\n", "1.", "\n\n"])]
    for text, marked in zip(texts, shown("string", {}, texts), strict=True):
        rendered = re.sub("^<p>|</p>\n$|<br>|\xa0", "", RENDERER.render(marked))
        assert html.unescape(rendered) == text


def test_a_link_shows_and_opens_its_own_address():
    addresses = ["https://example.com/" + text for text in random_texts([*"[]()<>\\`*_&!a", "&amp;", "%41"])]
    for address, marked in zip(addresses, shown("string", {"format": "url"}, addresses), strict=True):
        link, text, _ = RENDERER.parseInline(marked)[0].children
        assert (link.attrs["href"], text.content) == (RENDERER.normalizeLink(address), address)


@pytest.mark.parametrize(
    "address",
    [
        *("javascript:alert(1)", "data:text/html,a", "file:///a", "//example.com", "example.com", "https://"),
        *(" https://example.com", "https://example.com@example.org", "https://example.com/\u200b"),
        "[a](https://example.com)",
    ],
)
def test_anything_but_a_web_address_is_no_link(address):
    (marked,) = shown("string", {"format": "url"}, [address])
    assert "<a" not in RENDERER.render(marked)


def test_lines_past_the_clients_limit_are_counted():
    (lines,) = shown("string", {"format": "code"}, ["a\n" * 10_004 + "a"], plain=True)
    assert (len(lines), lines[-1]) == (10_000, "… and 6 more")
