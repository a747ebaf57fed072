"""The mathematical functions of the language: the primitives of core terms, and the rest as formulas in them.

Each formula is defined exactly where its function is, so writing a function out never changes a domain.
"""

from __future__ import annotations

from types import MappingProxyType

from symsig.arithmetic.table import TYPED

PRIMITIVES = frozenset({"abs", "sign", "floor", *(row.name for row in TYPED)})

DERIVED = MappingProxyType(
    {
        "sqrt": "lambda u: u^0.5",
        "rsqrt": "lambda u: 1/sqrt(u)",
        "cbrt": "lambda u: sign(u)*abs(u)^(1/3)",
        "hypot": "lambda u, v: sqrt(u^2 + v^2)",
        "Phi": "lambda u: erfc(-u/sqrt(2))/2",
        "normal_pdf": "lambda u: exp(-u^2/2)/sqrt(2*pi)",
        "erfcx": "lambda u: exp(u^2)*erfc(u)",
        "clip": "lambda u, low, high: min(max(u, low), high)",
        "heaviside": "lambda u, middle: 1 if u > 0 else 0 if u < 0 else middle",
        "ceil": "lambda u: -floor(-u)",
        "round": "lambda u: floor(u/2 + 1/4) - floor(1/4 - u/2)",
        "trunc": "lambda u: floor(u) if u > 0 else ceil(u)",
        "tan": "lambda u: sin(u)/cos(u)",
        "cot": "lambda u: cos(u)/sin(u)",
        "sec": "lambda u: 1/cos(u)",
        "csc": "lambda u: 1/sin(u)",
        "sech": "lambda u: 1/cosh(u)",
        "csch": "lambda u: 1/sinh(u)",
        "coth": "lambda u: 1/tanh(u)",
        "acos": "lambda u: pi/2 - asin(u)",
        "atanh": "lambda u: log((1 + u)/(1 - u))/2",
        "acosh": "lambda u: log(u + sqrt(u^2 - 1))",
        "log1p": "lambda u: log(1 + u)",
        "expm1": "lambda u: exp(u) - 1",
        "exp2": "lambda u: 2^u",
        "log2": "lambda u: log(u)/log(2)",
        "log10": "lambda u: log(u)/log(10)",
        "logit": "lambda u: log(u/(1 - u))",
        "logaddexp": "lambda u, v: log(exp(u) + exp(v))",
    }
)

ALIASES = MappingProxyType(
    {"ln": "log", "log_e": "log", "arctan": "atan", "arcsin": "asin", "arccos": "acos", "arcsinh": "asinh"}
    | {"arsinh": "asinh", "arctanh": "atanh", "artanh": "atanh", "arccosh": "acosh", "arcosh": "acosh", "sgn": "sign"}
    | {"signum": "sign", "absolute": "abs", "fabs": "abs", "ndtr": "Phi", "normcdf": "Phi", "normal_cdf": "Phi"}
    | {"pnorm": "Phi", "normpdf": "normal_pdf", "dnorm": "normal_pdf", "maximum": "max", "fmax": "max", "pmax": "max"}
    | {"minimum": "min", "fmin": "min", "pmin": "min", "clamp": "clip", "clip_by_value": "clip", "power": "pow"}
    | {"logsumexp": "logaddexp", "mul": "multiply", "div": "divide", "true_divide": "divide", "sub": "subtract"}
    | {"neg": "negative", "ifelse": "where", "if": "where", "select": "where", "greater": "gt", "less": "lt"}
    | {"greater_equal": "ge", "less_equal": "le", "equal": "eq", "not_equal": "ne", "and": "logical_and"}
    | {"or": "logical_or", "not": "logical_not", "boole": "indicator", "rational": "divide"}
    | {name + "f": name for name in ("exp", "log", "sin", "cos", "tanh", "erf", "erfc", "sqrt", "log1p", "expm1")}
    | {"ceiling": "ceil", "rint": "round", "around": "round", "floorf": "floor", "ceilf": "ceil", "rintf": "round"}
    | {"fabsf": "abs", "fmaxf": "max", "fminf": "min", "powf": "pow"}
)

CONSTANTS = MappingProxyType(
    {"M_PI": "pi", "M_E": "e", "M_SQRT2": "sqrt(2)", "M_SQRT1_2": "1/sqrt(2)", "M_2_SQRTPI": "2/sqrt(pi)"}
    | {"M_2_PI": "2/pi", "M_LN2": "log(2)", "Pi": "pi", "PI": "pi", "E": "e", "pi": "pi", "e": "e"}
)
