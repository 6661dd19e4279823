"""Identification of players: by id first, and then by name, ignoring differences such as case and spacing."""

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
_MAX_BUCKET_SIZE = 60
_MIN_TYPO_LENGTH = 5


class People(NamedTuple):
    """The distinct people that a list of names and ids refers to."""

    names: "pd.Index[str]"
    ids: ExtensionArray
    person: Ints
    """The person that each mention refers to, or −1 where it could be several people."""


def name_keys(names: Collection[str | None] | ExtensionArray) -> pa.Array:
    """Return keys for comparing names, which ignore case, spacing, Unicode form, commas, and ё against е."""
    keys = pc.utf8_lower(pc.utf8_normalize(pa.array(names, pa.large_string()), "NFKD"))
    keys = pc.replace_substring(pc.replace_substring(keys, "е\u0308", "е"), ",", " ")
    return _collapse_spaces(pc.replace_substring(pc.replace_substring_regex(keys, r"\p{Cf}", ""), ".", ". "))


def _collapse_spaces(names: pa.Array) -> pa.Array:
    """Trim names and collapse their whitespace. Replacing is slow, so a search first checks that it is needed."""
    irregular = pc.fill_null(
        pc.match_substring_regex(names, r"  |[\p{Cc}\xa0\x{1680}\x{2000}-\x{200a}\x{2028}-\x{202f}\x{205f}\x{3000}]"),
        False,
    )
    if pc.any(irregular).as_py():
        names = pc.replace_substring_regex(names, _SPACES, " ")
    return pc.utf8_trim_whitespace(names)


def identify(raw_names: ExtensionArray, ids: ExtensionArray, aliases: Mapping[str, str]) -> People:
    """Resolve mentions, each a name and perhaps an id, into people. The first spelling of each name is kept."""
    names = pd.Series(raw_names, dtype="str").fillna(pd.Series(ids, dtype="str"))
    names = pd.Series(_collapse_spaces(pa.array(names, pa.large_string())), dtype="str")
    if (may_end_with_id := names.str.endswith(")") & pd.notna(ids)).any():
        # A namesake is shown with their id, and has to read back as the same name.
        names[may_end_with_id] = [
            name.removesuffix(f" ({id_})")
            for name, id_ in zip(names[may_end_with_id], ids[may_end_with_id.to_numpy()], strict=True)
        ]
    keys = pd.Series(name_keys(names.array), dtype="str")
    if aliases:
        alias_target = keys.map(_resolve_aliases(aliases))
        renamed = alias_target.notna()
        keys = keys.mask(renamed, pd.Series(name_keys(alias_target.astype("str").array), dtype="str"))
        spellings = names[~renamed].groupby(keys[~renamed]).first()
        names = names.mask(renamed, keys.map(spellings).fillna(alias_target))
    name_code, _ = pd.factorize(keys)
    id_code, distinct_ids = pd.factorize(pd.Series(ids, dtype="str"))
    person = name_code + len(distinct_ids)
    ambiguous = np.zeros(len(name_code), bool)
    if len(distinct_ids):
        holders = pd.DataFrame({"name": name_code, "id": id_code})[id_code >= 0].drop_duplicates()
        id_of_name = np.full(len(name_code), -1)
        id_of_name[holders["name"]] = holders["id"]
        ambiguous = (id_code < 0) & (np.bincount(holders["name"], minlength=len(name_code))[name_code] > 1)
        person = np.where(id_code >= 0, id_code, np.where(id_of_name[name_code] >= 0, id_of_name[name_code], person))
    person, person_keys = pd.factorize(person)
    first_mention = np.unique(person, return_index=True)[1]
    labels = names.iloc[first_mention].reset_index(drop=True)
    person_id_codes = np.where(person_keys < len(distinct_ids), person_keys, -1)
    person_ids = pd.Series(distinct_ids.astype("str").array.take(person_id_codes, allow_fill=True))
    if len(distinct_ids) and (namesakes := keys.iloc[first_mention].duplicated(keep=False).to_numpy()).any():
        labels = labels.mask(namesakes, labels + " (" + person_ids + ")")
        labels = labels.mask(labels.duplicated(), labels + " (" + labels.index.astype(str) + ")")
    return People(pd.Index(labels), person_ids.array, np.where(ambiguous, -1, person).astype(np.int32))


def resolved_keys(names: "pd.Series[str]", aliases: Mapping[str, str]) -> "pd.Series[str]":
    """Return each name's key, or for an alias the key of the name that it stands for."""
    keys = pd.Series(name_keys(names.array), dtype="str")
    return pd.Series(name_keys(keys.map(_resolve_aliases(aliases)).astype("str").array), dtype="str").fillna(keys)


def table_aliases(players: pd.DataFrame) -> dict[str, str]:
    """Map each name in a players table's `aliases` column to the name that it stands for."""
    if "aliases" not in players:
        return {}
    rows = players[["player", "aliases"]].dropna().to_numpy(object)
    return {alias: name for name, texts in rows for alias in re.split(r"\s*[;|\n]\s*", texts) if alias}


def _resolve_aliases(aliases: Mapping[str, str]) -> dict[str, str]:
    """Map each alias's key to the name at the end of its chain of aliases. A cycle gives the chain's least name."""
    target = dict(zip(name_keys(list(aliases)).to_pylist(), aliases.values(), strict=True))
    key_of = dict(zip(target.values(), name_keys(list(target.values())).to_pylist(), strict=True))
    resolved = {}
    for key, name in target.items():
        chain = [name]
        while key_of[name] in target and target[key_of[name]] not in chain:
            chain.append(name := target[key_of[name]])
        is_cycle = key_of[name] in target and key_of[name] != key_of[target[key_of[name]]]
        resolved[key] = min(chain) if is_cycle else name
    return resolved


def similar_name_pairs(names: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the positions of pairs of names that may be one person's.

    Such names differ by initials, a name left out or cut short, the order of words, or a typo.
    """
    buckets: dict[object, list[int]] = defaultdict(list)
    words = [re.findall(r"\w+", key.translate(_LOOKALIKES)) for key in _unaccented_keys(names)]
    for position, parts in enumerate(words):
        if parts:
            buckets[parts[0], parts[1][0] if parts[1:] else ""].append(position)
            buckets[frozenset(parts)].append(position)
        for index, part in enumerate(parts):
            if len(part) >= _MIN_TYPO_LENGTH and part.isalpha():
                buckets[" ".join([*parts[:index], part[0], *parts[index + 1 :]])].append(position)
    seen = set()
    for key, bucket in buckets.items():
        if isinstance(key, tuple) and key[1]:
            bucket = bucket + buckets.get((key[0], ""), [])
        for a, b in combinations(sorted(bucket) if len(bucket) <= _MAX_BUCKET_SIZE else (), 2):
            if (a, b) not in seen and _are_similar(key, words[a], words[b]):
                seen.add((a, b))
                yield a, b


def _are_similar(bucket_key: object, first: list[str], second: list[str]) -> bool:
    """Return whether two names in one bucket are similar. The type of the bucket's key says what they share."""
    if isinstance(bucket_key, str):  # they differ in one word, and not in its first letter
        return OSA.distance(" ".join(first), " ".join(second), score_cutoff=1) <= 1
    return isinstance(bucket_key, frozenset) or _is_abbreviation(first, second)


def mixes_alphabets(name: str) -> bool:
    """Return whether a name has a Latin letter next to a Cyrillic one."""
    return bool(re.search("(?i)[a-z][а-яё]|[а-яё][a-z]", name))


def _unaccented_keys(names: Sequence[str]) -> list[str]:
    return list(pc.replace_substring_regex(name_keys(names), r"\p{Mn}", "").to_pylist())


def _is_abbreviation(first: list[str], second: list[str]) -> bool:
    """Return whether, word for word, two names are equal or one is a prefix of the other."""
    return all(
        a == b or (a.isalpha() and b.isalpha() and (a.startswith(b) or b.startswith(a)))
        for a, b in zip(first, second, strict=False)
    )
