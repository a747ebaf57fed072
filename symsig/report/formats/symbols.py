"""The symbols of the quantities, and the marks of the guarantees, for LaTeX."""

from types import MappingProxyType

SYMBOLS = MappingProxyType(
    {
        **{name: f"{name[0]}_{name[1]}" for name in ("m1", "g1", "g2", "m2", "g4")},
        **{name: f"\\{name}" for name in ("eta", "sigma", "chi")},
        **{name: name for name in ("C", "q", "c")},
        **{f"sigma_{part}": rf"\sigma_{part}" for part in "wb"},
        **{f"sigma_{part}2": rf"\sigma_{part}^2" for part in "wb"},
        "alpha_plus": r"\alpha_+",
        "alpha_minus": r"\alpha_-",
        "tv": r"\mathrm{TV}(\varphi')",
        "lipschitz": r"\mathrm{Lip}",
        "infimum": r"\inf\varphi",
        "supremum": r"\sup\varphi",
        "m2_prime": r"\mathrm{d}m_2/\mathrm{d}\sigma",
    }
)

MARKS = MappingProxyType(
    {"exact": r"\ast", "proved": r"\ast", "certified": r"\dagger", "estimate": r"\ddagger", "unknown": "?"}
)
"""An infinite or undefined value needs none, since its cell says so."""
