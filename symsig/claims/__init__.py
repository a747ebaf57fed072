"""Values of closed terms, and the search for a proof or a witness of a claim. `symsig.verify` gives the verdict."""

from symsig.claims.decision import DecisionRecord, decide
from symsig.claims.evaluation import EvaluationRecord, evaluate
from symsig.claims.terms.settings import Settings

__all__ = ["DecisionRecord", "EvaluationRecord", "Settings", "decide", "evaluate"]
