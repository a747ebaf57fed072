"""Values of closed terms, and claims about concrete functions: proved, refuted with a witness, or unknown.

docs/claims.md says which claims are accepted, and which modules a verdict rests on.
"""

from symsig.claims.decision import Decision, decide
from symsig.claims.terms.evaluation import Evaluation, evaluate
from symsig.claims.terms.settings import Settings

__all__ = ["Decision", "Evaluation", "Settings", "decide", "evaluate"]
