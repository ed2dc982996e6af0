"""The typed formula that a model returns for a requirement. It holds no SMT-LIB, no SQL and no number to trust.

Every node quotes the words that it stands for. Code reads the numbers, units and times out of those quotes.
"""

from typing import Literal

from satir.llm.prompts import Reply
from satir.logic.atoms import Relation


class HasNode(Reply):
    kind: Literal["has"]
    quote: str
    shared: list[str]
    entity: str
    relation: Relation
    when: Literal["now", "ever", "as_quoted"]


class LimitNode(Reply):
    kind: Literal["limit"]
    quote: str
    shared: list[str]


class OpaqueNode(Reply):
    kind: Literal["opaque", "waived"]
    quote: str


class NotNode(Reply):
    kind: Literal["not"]
    quote: str
    part: "Node"


class ListNode(Reply):
    kind: Literal["all", "any"]
    parts: list["Node"]


class CountNode(Reply):
    kind: Literal["at_least"]
    count: int
    parts: list["Node"]


class RuleNode(Reply):
    kind: Literal["if", "unless"]
    quote: str
    rule: "Node"
    case: "Node"


Node = HasNode | LimitNode | OpaqueNode | NotNode | ListNode | CountNode | RuleNode


class Formalised(Reply):
    effect: Literal["required", "bars"]
    formula: Node
