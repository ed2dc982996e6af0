"""The base of the readers' own vocabularies, such as the senses of a cue.

Reading one chart names a member half a million times. Under Python 3.11 that takes four times as long for an enum as
for a plain class. To a type checker a `Symbol` is a `StrEnum`, but it cannot be iterated and has no `name` or `value`.
"""

from enum import auto
from typing import TYPE_CHECKING

__all__ = ["Symbol"]

if TYPE_CHECKING:
    from enum import StrEnum as Symbol
else:

    class Symbol(str):
        __slots__ = ()

        def __init_subclass__(cls):
            cls._members = {}
            for name, value in [each for each in vars(cls).items() if each[0].isupper()]:
                text = name.lower() if isinstance(value, auto) else value
                cls._members[text] = str.__new__(cls, text)
                setattr(cls, name, cls._members[text])

        def __new__(cls, text):
            if text not in cls._members:
                raise ValueError(f"{text!r} is not a valid {cls.__name__}")
            return cls._members[text]
