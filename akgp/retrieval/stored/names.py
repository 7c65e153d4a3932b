"""What each entity is called, and which entity some words mean."""

from typing import Any, Self

import numpy as np
import pyarrow as pa

from akgp.knowledge.snapshot import Snapshot
from akgp.phrases import phrase_key
from akgp.retrieval.stored.files import Columns
from akgp.retrieval.stored.texts import Texts, directory_of, text_array


class Names:
    """A phrase is only words, so it is the first entity that has those words, if any has."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self.ids = Texts(columns["ids"], columns["id_directory"])
        self.labels = Texts(columns["labels"])
        self.texts = Texts(columns["texts"])  # what is encoded: it shows no source's spelling habits
        self.keys = Texts(columns["keys"], columns["key_directory"])
        self._aliases = Texts(columns["aliases"])
        self._alias_keys = Texts(columns["alias_keys"], columns["alias_directory"])
        self._alias_owners = columns["alias_owners"]  # ascending
        self._added: dict[str, int] = {}

    @classmethod
    def of(cls, snapshot: Snapshot, texts: pa.Array, keys: pa.Array) -> Self:
        ids, aliases = text_array(snapshot.nodes["id"]), sorted(snapshot.aliases.items())
        spelt = [alias for _, own in aliases for alias in own]
        alias_keys = text_array([phrase_key(alias) for alias in spelt])
        return cls(
            {
                "ids": ids,
                "id_directory": directory_of(ids),
                "labels": text_array(snapshot.nodes["label"]),
                "texts": texts,
                "keys": keys,
                "key_directory": directory_of(keys),
                "aliases": text_array(spelt),
                "alias_keys": alias_keys,
                "alias_directory": directory_of(alias_keys),
                "alias_owners": np.array([entity for entity, own in aliases for _ in own], np.int64),
            }
        )

    def columns(self) -> Columns:
        """What to store, with the added phrases."""
        added = directory_of(text_array(self.keys.added), len(self.keys.stored))
        directory = self._columns["key_directory"]
        return {
            **self._columns,
            **{name: getattr(self, name).whole() for name in ("ids", "labels", "texts", "keys")},
            "key_directory": np.insert(directory, directory.searchsorted(added), added),
        }

    def add(self, phrase: str) -> int:
        """Its entity, which is a new one if none has its words."""
        key = phrase_key(phrase)
        entity = self.get(key)
        if entity is None:
            entity = self._added[key] = len(self.keys)
            self.ids.added.append(key)
            self.labels.added.append(phrase)
            self.texts.added.append(phrase.lower())
            self.keys.added.append(key)
        return entity

    def get(self, key: str, default: Any = None) -> Any:
        """The first entity with this key, or else the last with such an alias."""
        entity = self._added[key] if key in self._added else self.keys.find(key)
        if entity is None and len(self._alias_owners):
            entity = next(reversed(self._with_alias(key)), None)
        return default if entity is None else entity

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __getitem__(self, key: str) -> int:
        if (entity := self.get(key)) is None:
            raise KeyError(key)
        return entity

    def all_among(self, key: str, allowed: np.ndarray) -> list[int]:
        """The stored entities with this key or such an alias, of those that the mask allows."""
        likely = self.keys.likely_places(key)
        by_name = [entity for entity in likely[allowed[likely]].tolist() if self.keys[entity] == key]
        return sorted({*by_name, *(entity for entity in self._with_alias(key) if allowed[entity])})

    def aliases_of(self, entity: int) -> tuple[str, ...]:
        start, stop = self._alias_owners.searchsorted((entity, entity + 1))
        return tuple(self._aliases[place] for place in range(start, stop))

    def _with_alias(self, key: str) -> list[int]:
        likely = self._alias_keys.likely_places(key)
        return [int(self._alias_owners[place]) for place in likely if self._alias_keys[place] == key]
