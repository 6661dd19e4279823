"""Who is who: ids decide, then names, in which some differences do not count."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray
from rapidfuzz.distance import OSA

from ratingkit.kernel import Ints

_SPACES = r"[\p{Cc}\p{Z}]+"
_LOOKALIKES = str.maketrans("аеорсухкмтнв", "aeopcyxkmthb")
_LARGEST_FAMILY = 60
_SHORTEST_MISTYPED = 5


class People(NamedTuple):
    names: "pd.Index[str]"
    ids: ExtensionArray
    person: Ints
    """Who each mention is, or −1 where it could be several people."""


def name_keys(names: Collection[str | None] | ExtensionArray) -> pa.Array:
    """Names without what does not count: case, spacing, Unicode form, ё, and commas."""
    keys = pc.utf8_lower(pc.utf8_normalize(pa.array(names, pa.large_string()), "NFKD"))
    keys = pc.replace_substring(pc.replace_substring(keys, "е\u0308", "е"), ",", " ")
    return _single_spaced(pc.replace_substring(pc.replace_substring_regex(keys, r"\p{Cf}", ""), ".", ". "))


def _single_spaced(names: pa.Array) -> pa.Array:
    """Replacing is slow, so it is done only if a search finds something to replace."""
    odd = pc.fill_null(
        pc.match_substring_regex(names, r"  |[\p{Cc}\xa0\x{1680}\x{2000}-\x{200a}\x{2028}-\x{202f}\x{205f}\x{3000}]"),
        False,
    )
    if pc.any(odd).as_py():
        names = pc.replace_substring_regex(names, _SPACES, " ")
    return pc.utf8_trim_whitespace(names)


def identify(given: ExtensionArray, ids: ExtensionArray, aliases: Mapping[str, str]) -> People:
    """The people behind mentions, each a name and perhaps an id. The first spelling of each is kept."""
    names = pd.Series(given, dtype="str").fillna(pd.Series(ids, dtype="str"))
    names = pd.Series(_single_spaced(pa.array(names, pa.large_string())), dtype="str")
    if (numbered := names.str.endswith(")") & pd.notna(ids)).any():
        # A namesake is shown with their id, and has to read back as the same name.
        names[numbered] = [
            name.removesuffix(f" ({own})") for name, own in zip(names[numbered], ids[numbered.to_numpy()], strict=True)
        ]
    keys = pd.Series(name_keys(names.array), dtype="str")
    if aliases:
        meant = keys.map(_followed(aliases))
        renamed = meant.notna()
        keys = keys.mask(renamed, pd.Series(name_keys(meant.astype("str").array), dtype="str"))
        spelled = names[~renamed].groupby(keys[~renamed]).first()
        names = names.mask(renamed, keys.map(spelled).fillna(meant))
    name, _ = pd.factorize(keys)
    own, known = pd.factorize(pd.Series(ids, dtype="str"))
    person, several = name + len(known), np.zeros(len(name), bool)
    if len(known):
        holders = pd.DataFrame({"name": name, "id": own})[own >= 0].drop_duplicates()
        only = np.full(len(name), -1)
        only[holders["name"]] = holders["id"]
        several = (own < 0) & (np.bincount(holders["name"], minlength=len(name))[name] > 1)
        person = np.where(own >= 0, own, np.where(only[name] >= 0, only[name], person))
    person, kept = pd.factorize(person)
    first = np.unique(person, return_index=True)[1]
    shown = names.iloc[first].reset_index(drop=True)
    numbers = pd.Series(known.astype("str").array.take(np.where(kept < len(known), kept, -1), allow_fill=True))
    if len(known) and (namesakes := keys.iloc[first].duplicated(keep=False).to_numpy()).any():
        shown = shown.mask(namesakes, shown + " (" + numbers + ")")
        shown = shown.mask(shown.duplicated(), shown + " (" + shown.index.astype(str) + ")")
    return People(pd.Index(shown), numbers.array, np.where(several, -1, person).astype(np.int32))


def final_keys(names: "pd.Series[str]", aliases: Mapping[str, str]) -> "pd.Series[str]":
    """Each name's key, or that of the name which it is an alias of."""
    keys = pd.Series(name_keys(names.array), dtype="str")
    return pd.Series(name_keys(keys.map(_followed(aliases)).astype("str").array), dtype="str").fillna(keys)


def table_aliases(players: pd.DataFrame) -> dict[str, str]:
    """The other names in a players table's `aliases` column, each with the name that it stands for."""
    if "aliases" not in players:
        return {}
    given = players[["player", "aliases"]].dropna().to_numpy(object)
    return {alias: name for name, texts in given for alias in re.split(r"\s*[;|\n]\s*", texts) if alias}


def _followed(aliases: Mapping[str, str]) -> dict[str, str]:
    """The name that each alias finally stands for, by its key."""
    meant = dict(zip(name_keys(list(aliases)).to_pylist(), aliases.values(), strict=True))
    key_of = dict(zip(meant.values(), name_keys(list(meant.values())).to_pylist(), strict=True))
    final = {}
    for key, name in meant.items():
        chain = [name]
        while key_of[name] in meant and meant[key_of[name]] not in chain:
            chain.append(name := meant[key_of[name]])
        final[key] = min(chain) if key_of[name] in meant and key_of[name] != key_of[meant[key_of[name]]] else name
    return final


def resembling(names: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Positions of names that may be one person's: initials, a name left out or cut short, another order, a typo."""
    families: dict[object, list[int]] = defaultdict(list)
    words = [re.findall(r"\w+", key.translate(_LOOKALIKES)) for key in _bare(names)]
    for position, parts in enumerate(words):
        if parts:
            families[parts[0], parts[1][0] if parts[1:] else ""].append(position)
            families[frozenset(parts)].append(position)
        for at, part in enumerate(parts):
            if len(part) >= _SHORTEST_MISTYPED and part.isalpha():
                families[" ".join([*parts[:at], part[0], *parts[at + 1 :]])].append(position)
    seen = set()
    for key, family in families.items():
        if isinstance(key, tuple) and key[1]:
            family = family + families.get((key[0], ""), [])
        for a, b in combinations(sorted(family) if len(family) <= _LARGEST_FAMILY else (), 2):
            if (a, b) not in seen and _resemble(key, words[a], words[b]):
                seen.add((a, b))
                yield a, b


def _resemble(family: object, first: list[str], second: list[str]) -> bool:
    if isinstance(family, str):  # they differ in one word, and not in its first letter
        return OSA.distance(" ".join(first), " ".join(second), score_cutoff=1) <= 1
    return isinstance(family, frozenset) or _cut_short(first, second)


def mixes_alphabets(name: str) -> bool:
    return bool(re.search("(?i)[a-z][а-яё]|[а-яё][a-z]", name))


def _bare(names: Sequence[str]) -> list[str]:
    return list(pc.replace_substring_regex(name_keys(names), r"\p{Mn}", "").to_pylist())


def _cut_short(first: list[str], second: list[str]) -> bool:
    return all(
        a == b or (a.isalpha() and b.isalpha() and (a.startswith(b) or b.startswith(a)))
        for a, b in zip(first, second, strict=False)
    )
