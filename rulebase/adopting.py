"""Taking one item of another rulebook into this one, with the facts, terms and lists it needs."""

from collections.abc import Mapping
from graphlib import TopologicalSorter
from typing import NamedTuple

from rulebase import edits
from rulebase.conditions import names_in
from rulebase.facts import Fact
from rulebase.formats.rulebooks import to_data
from rulebase.naming import fresh_id, fresh_name
from rulebase.rulebook import Rulebook


class Adopted(NamedTuple):
    rulebook: Rulebook
    key: str
    names: dict[str, str]  # what each of the source's facts and terms is called here


def _names_needed(source: Rulebook, section: str, key: str) -> list[str]:
    """Those that the item names, and all that those rest on or are remembered from."""
    if section in ("facts", "terms"):
        return source.names_behind(key)
    if section == "checks" and key in source.check_by_id:  # Spares a search for every name's users.
        check = source.check_by_id[key]
        conditions = [check.condition, *(reading.when for reading in check.readings)]
        return source.names_behind(*(name for each in conditions for name in names_in(each)))
    named = [
        name for name in source.names if (section, key) in edits.users_of(source, "facts", name)
    ]
    return source.names_behind(*sorted(named))


def facts_needed(source: Rulebook, section: str, key: str) -> list[str]:
    """Those that the item names, itself or through terms, and those that they remember."""
    behind = _names_needed(source, section, key)
    return [name for name in source.facts if name in behind]


def terms_needed(source: Rulebook, section: str, key: str) -> list[str]:
    """Each comes after any that it names."""
    behind = [name for name in _names_needed(source, section, key) if name in source.terms]
    order = TopologicalSorter({name: source.definitions[name] for name in behind}).static_order()
    return [name for name in order if name in source.terms]


def adopt(
    target: Rulebook, source: Rulebook, section: str, key: str, names: Mapping[str, str]
) -> Adopted:
    """`names` pairs facts and terms already known to be the same.

    Any other is never taken for one that shares its name.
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
    for name in terms_needed(source, section, key):
        term = list(respelled.terms.values())[list(source.terms).index(name)]
        if names.get(name) not in target.terms:
            twin = next((each for each, other in target.terms.items() if other == term), None)
            names[name] = twin or fresh_name(name, taken)
            taken.add(names[name])
            added["terms", names[name]] = term
        needed.append(name)
        respelled = _renamed(source, {each: names[each] for each in needed})
    for name, fact in respelled.facts.items():
        if fact.memory is not None and ("facts", name) in added:
            added["facts", name] = fact
    item = list(edits.items_of(respelled, section).values())[position]
    if section in ("facts", "terms"):
        key = names[key]
    elif section == "lists":
        key = list_names[key]
        added[section, key] = item
    elif section == "exclusions":
        key = edits.exclusion_key(item)
        added[section, key] = item
    else:
        key = fresh_id(key, edits.items_of(target, section))
        added[section, key] = to_data(item) | {"id": key}
    return Adopted(edits.from_parts(edits.parts_of(target) | added), key, names)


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
