"""What floats say about a formula, with no help from symsig: each quantity lies between two generous bounds.

The integrator is composite Gauss–Legendre, cut at kinks that it finds by bisection. Where floats cannot tell, because
two rules disagree or a tail has not settled, a bound is infinite or the quantity is left out.
"""

import numpy as np
from numpy.polynomial.legendre import leggauss

_RULES = leggauss(11), leggauss(16)
_OUTER = np.geomspace(40, 1e4, 600)
_GRID = np.concatenate([-_OUTER[:0:-1], np.arange(-2560, 2561) / 64, _OUTER[1:]])
_FAR = np.geomspace(1e4, 1e8, 200)
_ROUNDING = 1e-13


def changes(tests, grid):
    """Pairs of close points between which one of the tests changes its outcome."""
    outcomes = np.array(tests(grid), dtype=bool).reshape(-1, grid.size)
    index, cells = np.nonzero(outcomes[:, 1:] != outcomes[:, :-1])
    low, high, rows = grid[cells], grid[cells + 1], np.arange(cells.size)
    for _ in range(13 if cells.size else 0):
        points = np.linspace(low, high, 17, axis=1)
        differs = np.array(tests(points))[index, rows] != outcomes[index, cells, None]
        first = differs[:, 1:].argmax(axis=1)
        low, high = points[rows, first], points[rows, first + 1]
    return np.array([low, high])


def kinks(formula, grid):
    return changes(lambda points: formula.at(points).tests, grid)


def hides_kinks(formula, grid):
    """Whether a piece is too narrow for floats to be sure of its slope.

    The tip of |x| in min(|x|, 1e-13) lies between the samples beside a kink. And rounding makes up a piece where two
    branches touch, as they do at 0 in max(sign(x), 1/cosh(x)). Away from 0, two kinks may share one float.
    """
    low, high = kinks(formula, grid)
    before, *inside, after = (np.array(formula.at(x).tests) for x in (low - 1e-9, low, high, high + 1e-9))
    is_stepped_over = (before == after) & ((inside[0] != before) | (inside[1] != before))
    gaps, is_at_zero = np.diff(np.sort(low)), abs(np.sort(low)[1:]) < 1e-12
    return bool(is_stepped_over.any() or (((gaps > 1e-12) | ~is_at_zero) & (gaps < 1e-6)).any())


def panels(integrands, edges):
    """The integrals over each panel, and how far a coarser rule is from them."""
    centre, radius = (edges[1:, None] + edges[:-1, None]) / 2, np.diff(edges)[:, None] / 2
    coarse, fine = ((np.array(integrands(centre + radius * nodes)) * radius) @ weights for nodes, weights in _RULES)
    return fine, abs(fine - coarse)


def moments(formula, sigma, mean):
    """Bounds on m1, g1, g2, m2, η, g4 and m2′."""
    own = mean + sigma * np.arange(-140, 141) / 4
    grid = np.union1d(own, [x for x in (*-_FAR, *_GRID[::4], *_FAR) if own[0] < x < own[-1]])
    names = "m1", "g1", "g2", "m2", "eta", "g4", "m2_prime"

    def integrands(x):
        at, g = formula.at(x), (x - mean) / sigma
        density, size = np.exp(-g * g / 2) / (sigma * np.sqrt(2 * np.pi)), 1 + at.size
        values = at.value, at.slope, at.slope**2, at.value**2, x * at.value, at.slope**4
        noise = _ROUNDING * size * (1 + abs(mean) / sigma)
        gains = 1, size, size**2, size, abs(x), size**4, size * (1 + g * g) / sigma
        rows = (*values, at.value**2 * (g * g - 1) / sigma, *(noise * gain for gain in gains))
        return [row * density for row in rows]

    parts, gaps = panels(integrands, np.union1d(grid, kinks(formula, grid)[0]))
    found = {}
    for k, name in enumerate(names):
        beyond = 1e20 * (abs(parts[k, 0]) + abs(parts[k, -1]))
        slack = 100 * gaps[k].sum() + 1e-10 * abs(parts[k]).sum() + parts[k + len(names)].sum() + beyond
        bounds = parts[k].sum() + np.array([-slack, slack])
        if np.isfinite(bounds).all() and slack < 1e-3 * (1 + abs(parts[k]).sum()):
            found[name] = tuple(
                np.maximum(bounds, 0) ** {"g2": 0.5, "g4": 0.25}[name] if name in ("g2", "g4") else bounds
            )
    return found


def _has_settled(values, side):
    tail = (values if side > 0 else values[::-1])[-300:]
    return np.ptp(tail) < 1e-7


def shape(formula):
    """Bounds on the slopes, TV, C, the extremes and the Lipschitz constant, and the class and properties that show."""
    low, high = kinks(formula, _GRID)
    # The value at a kink itself may be that of neither side.
    x = np.union1d(_GRID + 1e-7, [low - 1e-9, high + 1e-9])
    at = formula.at(x)
    if not at.size.max() < 1e100:
        return {}
    noise = 1e-9 + _ROUNDING * (1 + at.size) ** 2
    is_plain = not formula.traits and not hides_kinks(formula, _GRID)

    def reaching(seen, values):
        """The supremum is what was seen, if the tails have settled, and otherwise at least that."""
        closed = is_plain and _has_settled(values, 1) and _has_settled(values, -1) and noise.max() < 1e-3
        return seen, seen + 0.05 * (1 + abs(seen)) if closed else np.inf

    found = {
        "supremum": reaching((at.value - noise).max(), at.value),
        "infimum": tuple(-end for end in reversed(reaching((-at.value - noise).max(), at.value))),
        "tv": reaching(np.maximum(abs(np.diff(at.slope)) - noise[1:] - noise[:-1], 0).sum(), at.slope),
        "lipschitz": ((abs(at.slope) - noise).max(), np.inf),
    }
    if "sign" in formula.text:  # at a kink it is 0, which the grid does not see
        found |= {"supremum": (found["supremum"][0], np.inf), "infimum": (-np.inf, found["infimum"][1])}
    before, after = formula.at(low), formula.at(high)
    if (abs(after.value - before.value) > 1e-6 * (1 + before.size) ** 2)[abs(low) < 5].any() and is_plain:
        found["continuous"] = False
    elif "sign" not in formula.text and " if " not in formula.text:
        found["continuous"], found["lipschitz"] = True, reaching(found["lipschitz"][0], at.slope)
    steps = np.diff(at.value)
    if (steps > 2 * noise[1:]).any() and (steps < -2 * noise[1:]).any():
        found["monotone"] = False
    if is_plain and noise.max() < 1e-3 and _has_settled(at.slope, 1) and _has_settled(at.slope, -1):
        found |= _linear_tails(formula, at, np.union1d(_GRID, low))
    return found


def _linear_tails(formula, at, edges):
    slopes = {1: at.slope[-1], -1: at.slope[0]}
    found = {
        name: (slopes[side] - 1e-4, slopes[side] + 1e-4) for name, side in (("alpha_plus", 1), ("alpha_minus", -1))
    }
    if max(map(abs, slopes.values())) > 1e-3:
        found["taxonomy"] = "A1"
    elif _has_settled(at.value, 1) and _has_settled(at.value, -1):
        found["taxonomy"] = "A0"
    peak, is_closed = 0, True
    for side, slope in slopes.items():
        half = np.sort(side * edges[(side * edges >= 0) & (abs(edges) < 400)])
        (parts,), (gaps,) = panels(lambda t, s=side, a=slope: [formula.at(s * t).value - a * s * t], half)
        running = np.cumsum(parts)
        is_closed &= np.ptp(running[-100:]) < 1e-7 and gaps.sum() < 1e-8
        peak = max(peak, abs(running).max())
    return found | ({"C": (peak - 1e-5, peak + 1e-3 * (1 + peak))} if is_closed else {})
