"""Finds the names of PD-L1's scores, which are measurements: "PD-L1 (22C3) TPS", "PD-L1 expression" before a share."""

from satir.language.lexemes import Mention
from satir.language.phrases import cue_table
from satir.language.quantities import read_quantity
from satir.language.tokens import Tokens
from satir.terminology import Kind

TUMOR_SCORE = "SATIR:pd_l1_tps"
COMBINED_SCORE = "SATIR:pd_l1_cps"

_WORDS = cue_table("biomarker_scores")
_SCORES = {"tumor score": TUMOR_SCORE, "combined score": COMBINED_SCORE}
SCORE_OPENERS = _WORDS.openers_of({*_SCORES, "marker"})
_LONGEST = 8
_REACH = 24


def read_score_name(tokens: Tokens, first: int) -> Mention | None:
    found = _WORDS.read(tokens, first)
    if found is None or tokens.continues(found[0]):
        return None
    index, role = found
    if role in _SCORES:
        # TPS and CPS are other things too, away from the marker.
        near = (_WORDS.read(tokens, at) for at in range(max(0, first - _REACH), first))
        if index - first == 1 and not any(each and each[1] == "marker" for each in near):
            return None
    elif role != "marker":
        return None
    score, stop, depth = _SCORES.get(role), index, 0
    for _ in range(_LONGEST):
        if depth and tokens.words[index] == ")":
            index, depth = index + 1, 0
        elif not depth and tokens.words[index] == "(":
            index, depth = index + 1, 1
        elif (found := _WORDS.read(tokens, index)) and found[1] in (*_SCORES, "filler"):
            if score and _SCORES.get(found[1]) != score:
                break
            index, score = found[0], score or _SCORES.get(found[1])
        else:
            break
        stop = stop if depth else index
    if score is None and _counts_tumor_cells(tokens, stop):
        score = TUMOR_SCORE
    return Mention(*tokens.span(first, stop), score, Kind.MEASURE) if score else None


def _counts_tumor_cells(tokens: Tokens, first: int) -> bool:
    """A share with no score's name is one of tumor cells, unless other cells are named after it."""
    share = read_quantity(tokens, first)
    if share is None or share.unit != "%":
        return False
    stop = first + len(share.words)
    after = (_WORDS.read(tokens, at) for at in range(stop, min(stop + _LONGEST, tokens.count)))
    return not any(each and each[1] in ("other cells", "combined score") for each in after)
