"""The typed frames that say what a criterion asks about treatment, whichever reader filled them."""

from enum import auto

from msgspec import Struct

from satir.logic.intervals import Interval, Window
from satir.logic.treatments import Detail
from satir.symbols import Symbol


class Use(Symbol):
    PAST = auto()
    CURRENT = auto()
    PLANNED = auto()
    ALLERGIC = auto()


class General(Symbol):
    """A treatment that has no name."""

    THERAPY = auto()  # "Prior therapy": whatever treats the disease under study.
    STANDARD = auto()  # "Standard of care".
    DRUG = auto()  # "Any medication".
    TRIAL_DRUG = auto()  # "The study drug", "its excipients".
    NONE = auto()  # "Diet alone": no drug for the disease under study.


class Counted(Symbol):
    LINES = auto()
    DRUGS = auto()
    CYCLES = auto()


class Connective(Symbol):
    ANY = auto()
    ALL = auto()
    AND = auto()  # The word "and", which in a bar often lists alternatives.
    UNCLEAR = auto()


class Agent(Struct, frozen=True):
    """A drug, class or procedure. With no name and no `general` kind, it is one that was not recognised."""

    words: str
    names: tuple[str, ...] = ()  # Concepts or their names, all said of it: "cisplatin chemotherapy".
    general: General | None = None
    qualifiers: tuple[str, ...] = ()  # Any one will do: "oral or intravenous".
    unread: str = ""  # Words that narrow it.
    approximate: bool = False


class Treatment(Struct, frozen=True):
    """One agent, and all that is asked about it. An empty slot asks nothing."""

    agent: Agent
    uses: frozenset[Use] = frozenset()  # Any one will do, as with `settings` and `outcomes`.
    settings: frozenset[Detail] = frozenset()
    outcomes: frozenset[Detail] = frozenset()
    line: Detail | None = None
    purpose: tuple[str, ...] | None = None  # The conditions that it was for; none for "this disease".
    count: Interval | None = None
    counted: Counted = Counted.LINES
    dose: Interval | None = None  # Milligrams a day.
    equivalent: bool = False  # Another drug of the class will do.
    alone: bool = False
    window: Window | None = None
    half_lives: str = ""  # "shorter" or "longer": the window, or some half-lives, whichever is that.
    lasting: Interval | None = None  # Days of use.
    stable: bool = False
    steady: Interval | None = None  # Days at the same dose.
    changed: str = ""  # "started" or "dose": what happened to it in the window.
    undirected: bool = False  # The window is "4 weeks before", with no "within".
    examples: tuple[Agent, ...] = ()
    includes: Connective | None = None  # The examples may be demanded too: "two lines, including a taxane".
    besides: tuple[Agent, ...] = ()
    way_out: str = ""  # Unread words that may let a patient in.


class Group(Struct, frozen=True):
    """Treatments under one verb. A `washout` denies each in its window, and says that it was given earlier."""

    treatments: tuple[Treatment, ...]
    connective: Connective = Connective.ANY
    denied: bool = False
    washout: bool = False


class Clause(Struct, frozen=True):
    words: str
    groups: tuple[Group, ...]
    connective: Connective = Connective.ALL
    recovered: str = ""  # "And has recovered from its effects".
    unrecovered: str = ""  # "Or has not recovered from them".
