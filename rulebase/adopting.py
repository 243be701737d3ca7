"""Taking one item of another rulebook into this one, with the facts and lists that it needs."""

from collections.abc import Mapping
from typing import NamedTuple

from rulebase import edits
from rulebase.facts import Fact
from rulebase.formats.rulebooks import to_data
from rulebase.naming import fresh_id, fresh_name
from rulebase.rulebook import Rulebook


class Adopted(NamedTuple):
    rulebook: Rulebook
    key: str
    names: dict[str, str]  # what each of the source's facts is called here


def facts_needed(source: Rulebook, section: str, key: str) -> list[str]:
    """Those that the item names, and those from which any of them is remembered."""
    named = [
        name for name in source.facts if (section, key) in edits.users_of(source, "facts", name)
    ]
    behind = source.names_behind(*named)
    return [name for name in source.facts if name in behind]


def adopt(
    target: Rulebook, source: Rulebook, section: str, key: str, names: Mapping[str, str]
) -> Adopted:
    """`names` pairs facts already known to be the same.

    Any other fact is never taken for one that shares its name.
    """
    needed = facts_needed(source, section, key)
    position = list(edits.items_of(source, section)).index(key)
    names = dict(names)
    taken = target.names
    added: dict[tuple[str, str], object] = {}
    list_names = _names_for_lists(target, source)
    for name in needed:
        fact = source.facts[name]
        if not _can_stand_for(target.facts.get(names.get(name, "")), fact):
            # Updates that read the same here may name other facts.
            twin = None if fact.memory else _twin_of(fact, target)
            names[name] = twin or fresh_name(name, taken)
            taken.add(names[name])
            if not twin:
                added["facts", names[name]] = _naming_lists(fact, list_names)
                for each in fact.list_names:
                    added["lists", list_names[each]] = source.lists[each]
    respelled = _renamed(source, {name: names[name] for name in needed})
    for name, fact in respelled.facts.items():
        if fact.memory is not None and ("facts", name) in added:
            added["facts", name] = fact
    item = list(edits.items_of(respelled, section).values())[position]
    if section == "exclusions":
        key = edits.exclusion_key(item)
    else:
        key = fresh_id(key, edits.items_of(target, section))
        item = to_data(item) | {"id": key}
    return Adopted(
        edits.from_parts(edits.parts_of(target) | added | {(section, key): item}), key, names
    )


def _twin_of(fact: Fact, target: Rulebook) -> str | None:
    wanted = to_data(fact.standing_alone())
    twins = (
        name for name, other in target.facts.items() if to_data(other.standing_alone()) == wanted
    )
    return next(twins, None)


def _names_for_lists(target: Rulebook, source: Rulebook) -> dict[str, str]:
    """What each of the source's lists is to be called. One that both have is shared."""
    names: dict[str, str] = {}
    for name, word_list in source.lists.items():
        twins = (each for each, other in target.lists.items() if other == word_list)
        names[name] = next(twins, None) or fresh_id(name, {*target.lists, *names.values()})
    return names


def _naming_lists(fact: Fact, names: Mapping[str, str]) -> object:
    data = to_data(fact)
    if fact.list_names:
        data["read"]["lists"] = [names[each] for each in fact.list_names]
    return data


def _can_stand_for(here: Fact | None, there: Fact) -> bool:
    if here is None or (there.memory is not None and here.memory is None):
        return False
    return (here.type, here.unit) == (there.type, there.unit)


def _renamed(source: Rulebook, names: Mapping[str, str]) -> Rulebook:
    """Goes by way of spare names, since the source may use a new name for something else."""
    moving = {old: new for old, new in names.items() if old != new}
    spare: dict[str, str] = {}
    for name in dict.fromkeys([*moving, *(new for new in moving.values() if new in source.names)]):
        spare[name] = fresh_name("spare", {*source.names, *moving.values()})
        source = edits.with_name_changed(source, name, spare[name])
    for old, new in moving.items():
        source = edits.with_name_changed(source, spare[old], new)
    return source
