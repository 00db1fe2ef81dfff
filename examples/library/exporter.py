"""An exporter for a language of libraries, books and people: one surface for each library.

Use it with `exporter = "exporter.py:surfaces"` in planish.toml.
"""

import re
from collections.abc import Iterator
from typing import Any

from toolchain.api import Models, MpsNode


def surfaces(models: Models) -> Iterator[dict[str, Any]]:
    for library in models.roots("Library"):
        books = [entity for entity in library.children("entities") if entity.is_a("Book")]
        yield library.origin(
            {
                "version": 2,
                "id": f"library.{slug(library)}",
                "title": library.name,
                "sections": [section(book) for book in books],
                "intents": {
                    f"borrow-{slug(book)}": borrow(book) for book in books if book.value("available")
                },
            }
        )


def section(book: MpsNode) -> dict[str, Any]:
    people = (author.target("person") for author in book.children("authors"))
    authors = ", ".join(person.name or "?" for person in people if person)
    return book.origin(
        {
            "name": slug(book),
            "label": f"{book.name}, by {authors}" if authors else book.name,
            "fields": [
                {"name": "due", "label": "Due back", "empty": "on the shelf", "type": {"option": "string"}}
            ],
            "intents": [f"borrow-{slug(book)}"] if book.value("available") else [],
        }
    )


def borrow(book: MpsNode) -> dict[str, Any]:
    return book.origin(
        {
            "label": "Borrow",
            "context": [
                {"name": "isbn", "type": "string", "value": book.value("isbn")},
                {"name": "days", "type": "u8", "input": True, "default": 14},
            ],
            "call": "example:library/desk@1.0.0#borrow",
        }
    )


def slug(node: MpsNode) -> str:
    if not (words := re.findall("[a-z][a-z0-9]*", (node.name or "").lower())):
        raise node.error(f"this {node.concept} needs a name with a letter in it")
    return "-".join(words)
