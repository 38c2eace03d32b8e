"""The elements that hold several units, so that a whole one can be labelled at once."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from sixway.content.stored_units import stored_units
from sixway.content.units import parse


@dataclass
class Container:
    name: str
    """Such as `div.post-body`."""
    first: int
    last: int


def containers(
    html: str, texts: Sequence[str] | None = None, apart: Collection[int] = ()
) -> list[Container]:
    """One for each distinct run of two or more units, the smallest first."""
    found: dict[int, Container] = {}
    parents: dict[int, int | None] = {}
    for number, unit in enumerate(stored_units(parse(html), texts, apart)):
        node: LexborNode | None = unit.block
        while node is not None and node.mem_id not in found:
            found[node.mem_id] = Container(_name(node), number, number)
            parent = node.parent if node.tag != "body" else None
            parents[node.mem_id], node = parent.mem_id if parent else None, parent
        found[unit.block.mem_id].last = number
    children = Counter(parents.values())
    ready = [key for key in found if not children[key]]
    for key in ready:  # From the leaves up, so that each element is visited once.
        if parent_id := parents[key]:
            found[parent_id].last = max(found[parent_id].last, found[key].last)
            children[parent_id] -= 1
            ready += [] if children[parent_id] else [parent_id]
    distinct = {(found[key].first, found[key].last): found[key] for key in reversed(ready)}
    several = (container for container in distinct.values() if container.last > container.first)
    return sorted(several, key=lambda container: container.last - container.first)


def _name(node: LexborNode) -> str:
    names = node.attributes
    classes = (names.get("class") or "").split()
    detail = f"#{names['id']}" if names.get("id") else f".{classes[0]}" if classes else ""
    return f"{node.tag}{detail}"[:40]
