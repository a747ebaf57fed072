"""Where a Gaussian mean q ↦ E[ψ(√q·G)] cannot vanish: below one variance, and above another.

Fold ψ onto x >= 0, and let A(x) and B(x) be the parts of the mean at q₀ that come from [0, x] and from [x, ∞). Going
to a smaller variance multiplies the density by a decreasing function of x, so the new mean is a positive mixture of
values of A. Going to a larger one gives a positive mixture of values of B. So if A keeps one sign there is no zero on
(0, q₀], and if B does there is none on [q₀, ∞). A and B turn only where ψ changes sign, so finitely many values decide.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, groupby

import sympy
from sympy import Expr

from symsig.activation import Activation
from symsig.arithmetic.engines import Engine
from symsig.arithmetic.interval import ENTIRE, ZERO, Interval
from symsig.certified.expressions import constants
from symsig.certified.expressions.accuracy import Accuracy, enclosure_of
from symsig.certified.expressions.constants import enclose
from symsig.certified.integrals.curves import curve
from symsig.certified.integrals.measures import Gaussian
from symsig.certified.integrals.quadrature import Integrand
from symsig.certified.piecewise import Piece, Piecewise
from symsig.certified.quantities import gaussian
from symsig.certified.quantities.antiderivatives import RunningIntegral
from symsig.certified.smooth import smooth
from symsig.certified.zeros import roots
from symsig.certified.zeros.zones import Diverges
from symsig.errors import Undecided
from symsig.runtime.caches import remembered_property

FURTHEST_OCTAVE = 80  # q from 2**-80 to 2**80


@dataclass(frozen=True)
class Folded:
    """ψ(x) + ψ(−x) on x >= 0, as consecutive runs of one sign. A part with equal ends is a point mass."""

    runs: tuple[tuple[int, tuple[Piece, ...]], ...]
    engine: Engine

    @staticmethod
    def of(
        activation: Activation,
        psi: Callable[[Piece], Expr],
        masses: Sequence[Piece],
        engine: Engine,
        extra: Expr = sympy.S.Zero,
    ) -> Folded:
        """Every point mass lies at a breakpoint. `extra` is added after folding."""
        signed: list[tuple[int, Piece]] = []
        for left, right, own in Piecewise(activation.pieces).map(psi).folded():
            total = own + extra
            here = (mass.phi for mass in masses if not constants.compare(mass.left * constants.sign(mass.left), left))
            weight = sympy.Add(*here)
            signed.append((constants.sign(weight), Piece(left, left, weight)))
            signed += [(sign, Piece(a, b, total)) for a, b, sign in roots.sign_changes(total, left, right)]
        grouped = groupby((pair for pair in signed if pair[0]), key=lambda pair: pair[0])
        return Folded(tuple((sign, tuple(part for _, part in group)) for sign, group in grouped), engine)

    def _shares(self, octave: int) -> list[Interval]:
        """Each run's part of the mean at q = 2**octave, for an even octave."""
        sigma = constants.rational(Fraction(2) ** (octave // 2))
        return [sum(self._parts(parts, sigma), ZERO) for _, parts in self.runs]

    def _parts(self, parts: Sequence[Piece], sigma: Expr) -> Iterator[Interval]:
        for left, right, expr in parts:
            if left == right:
                yield enclose(expr * sympy.exp(-((left / sigma) ** 2) / 2) / (sigma * sympy.sqrt(2 * sympy.pi)))
                continue
            stretch = gaussian.Stretch(curve((smooth(expr),)), left, right)
            law = Gaussian(sympy.S.Zero, sigma)
            value = dict(gaussian.expectations([stretch], [Integrand((1,))], law, Accuracy(4), self.engine))[0]
            if value.kind in ("infinite", "undefined"):
                raise Undecided("the mean is not finite for every variance")
            yield enclosure_of(value)

    def sign_beyond(self, octave: int, side: int) -> int:
        """The sign of the mean from 2**octave down to 0 (side -1) or up to ∞ (side 1), or 0 if none is shown."""
        shares = self._shares(octave)
        if (signs := {total.sign for total in accumulate(shares[::-side])}) in ({1}, {-1}):
            return signs.pop()
        return 0 if side < 0 else self._area_beyond(octave, shares).sign

    def area_beyond(self, octave: int) -> Interval:
        """Holds the mean times √(2πq), for every q >= 2**octave."""
        return self._area_beyond(octave, self._shares(octave))

    def _area_beyond(self, octave: int, shares: Sequence[Interval]) -> Interval:
        """As σ grows, each run's share times σ·√(2π) moves steadily towards its plain integral."""
        scale = enclose(sympy.sqrt(2 * sympy.pi)).shifted(octave // 2)
        return sum(((share * scale).hull(area) for share, area in zip(shares, self._areas, strict=True)), ZERO)

    @remembered_property
    def _areas(self) -> list[Interval]:
        def area(part: Piece) -> Interval:
            if part.left == part.right:
                return enclose(part.phi)
            running = RunningIntegral(24, self.engine)
            try:
                running.follow(smooth(part.phi), part.left, part.right)
            except (Diverges, Undecided):
                return ENTIRE
            return running.value

        return [sum((area(part) for part in parts), ZERO) for _, parts in self.runs]

    def limit(self, side: int) -> int | None:
        """An octave with no zero beyond it on that side, as far in as is easily found; or None."""
        octave = 0
        if self.sign_beyond(octave, side):
            while abs(octave) < FURTHEST_OCTAVE and self.sign_beyond(octave - 2 * side, side):
                octave -= 2 * side
                if self.sign_beyond(octave, -side):
                    break
            return octave
        while abs(octave) < FURTHEST_OCTAVE:
            octave += side * max(2, abs(octave) // 8 * 2)
            if self.sign_beyond(octave, side):
                return octave
        return None
