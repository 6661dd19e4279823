"""A disk cache for compiled loops that cannot stay damaged. It builds on classes that numba does not make public."""

import pickle
import zlib
from contextlib import suppress

from numba.core import caching, serialize


class _ChecksummedCacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """A cache format that stores machine code with a checksum, since loading damaged code would crash the process."""

    def reduce(self, compiled: object) -> tuple[int, bytes]:
        content = serialize.dumps(super().reduce(compiled))
        return zlib.crc32(content), content

    def rebuild(self, context: object, stored: tuple[int, bytes]) -> object:
        checksum, content = stored
        if checksum != zlib.crc32(content):
            raise pickle.UnpicklingError
        return super().rebuild(context, pickle.loads(content))


class HealingCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that recompiles what it cannot load, and ignores a failure to save."""

    _impl_class = _ChecksummedCacheImpl

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):  # saving reads the index, which may be damaged and read-only
            super().save_overload(signature, compiled)
