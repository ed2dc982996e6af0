"""Asking a language model for typed replies. Importing this package loads no SDK and sends nothing."""

from satir.llm.cache import ReplyCache
from satir.llm.model import Model, Refined
from satir.llm.prompts import Reply, Stage, prompts_digest
from satir.llm.quotes import Extent, locate
from satir.llm.usage import Usage

__all__ = ["Extent", "Model", "Refined", "Reply", "ReplyCache", "Stage", "Usage", "locate", "prompts_digest"]
