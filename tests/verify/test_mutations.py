"""No change to a certificate makes a false claim verify, and no damage gets anything from the reader but a verdict."""

import json
import random
import re
from functools import cache

import pytest

import symsig
from symsig.verify.certificates import MAX_BYTES, NEGATION
from tests.claims.decisions import decided

# A claim, and others that are close to it and do not have its verdict.
NEIGHBOURS = {
    "exp(x) >= 1 + x": ["exp(x) > 1 + x", "exp(x) >= 1 + x + 1e-60", "exp(x) >= 1 + x + 0/x"],
    "mish(x) >= -0.31": ["mish(x) >= -0.3088", "mish(x) <= -0.31"],
    "abs(tanh(x)) <= abs(x)": ["abs(tanh(x)) < abs(x)", "abs(tanh(x))*(1 + 1e-60) <= abs(x)"],
    "softplus(x) > relu(x)": ["softplus(x) > relu(x) + 1e-60"],
    "log(x) <= x - 1 for x > 0": ["log(x) <= x - 1 for x >= 0", "log(x) < x - 1 for x > 0"],
    "tanh(x) == 2*sigmoid(2*x) - 1": ["tanh(x) == 2*sigmoid(2*x) - 1 + 1e-60*exp(-x^2)"],
    "sin(x) + cos(x) <= sqrt(2)": ["sin(x) + cos(x) < sqrt(2)", "sin(x) + cos(x) + 1e-60*x <= sqrt(2)"],
    "relu(x + y) <= relu(x) + relu(y)": ["relu(x + y) == relu(x) + relu(y)"],
    "m2(relu, s) == s^2/2 for s > 0": ["m2(relu, s) == s^2/2 for s >= 0", "m2(relu, s, 1e-60) == s^2/2 for s > 0"],
    "m1(sigmoid, s) == 1/2 for s > 0": ["m1(sigmoid, s) > 1/2 for s > 0", "m2(sigmoid, s) == 1/2 for s > 0"],
    "lipschitz(tanh) <= 1": ["lipschitz(tanh) < 1"],
    "cos(x) != x": ["cos(x) != x for x > 0.74", "cos(x) != x for x < 0.739"],
    "x^2 > 10^-50*x for x > 0": ["x^2 > -10^-50*x for x > 0", "x^2 > 10^-50*x for x > 10^-50"],
}
FORGED = [(claim, other) for claim, others in NEIGHBOURS.items() for other in others]
JUNK = (None, True, -1, 0, 10**9, 10**400, 0.5, float("nan"), "", "1/0", "__import__('os')", "\ud800", [], [[]], {})


@cache
def original(claim):
    return decided(claim).certificate.to_json()


def restated(claim, other):
    data = json.loads(original(claim))
    return data | {"claim": NEGATION * data["claim"].startswith(NEGATION) + other}


@pytest.fixture
def verify(tmp_path):
    def verified(content):
        (tmp_path / "c.json").write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return symsig.verify(tmp_path / "c.json", timeout=5)

    return verified


def slots(data):
    """Each entry at any depth, as its container and its key."""
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from slots(data[key])


def mutate(rng, data):
    """An entry changes and keeps its type, so that the result is often read and reaches the checker."""
    entries = [*slots(data["proof"]), *slots(data["expressions"])]
    holder, key = rng.choice(rng.choice((entries, list(slots(data["proof"])))))
    match value := holder[key]:
        case bool():
            holder[key] = not value
        case int():
            holder[key] = rng.choice((value + 1, value - 1, -value, 0, rng.randrange(len(data["expressions"]) + 1)))
        case "<" | "<=" | "==" | "!=" | ">=" | ">":
            holder[key] = rng.choice(("<", "<=", "==", "!=", ">=", ">"))
        case str() if re.fullmatch(r"-?\d+(/\d+)?", value):
            holder[key] = rng.choice(("0", "-1", value + "1", "-" + value.lstrip("-"), f"{10**60 + 1}/{10**60}"))
        case [_, *_]:
            holder[key] = rng.choice((value[1:], value[:-1], value[::-1], value + value[-1:]))
        case {"step": _}:
            holder[key] = rng.choice((None, value | {"lemmas": []}, value | {"step": {"kind": "evident"}}))
        case _:
            alike = [other[name] for other, name in entries if name == key and type(other[name]) is type(value)]
            holder[key] = json.loads(json.dumps(rng.choice(alike or [value])))


@pytest.mark.parametrize("claim", NEIGHBOURS)
def test_a_certificate_is_verified_as_it_stands_and_not_for_the_opposite_verdict(verify, claim):
    data = restated(claim, claim)
    assert (verify(data).verdict, verify(data).assumed) == ("verified", ())
    assert not verify(data | {"claim": claim if data["claim"] != claim else NEGATION + claim})


@pytest.mark.parametrize(("claim", "other"), FORGED)
def test_a_false_claim_is_rejected_however_the_proof_is_mutated(verify, claim, other):
    rng = random.Random(other)
    for count in (0, *(1, 1, 2, 4) * 8):
        data = restated(claim, other)
        for _ in range(count):
            mutate(rng, data)
        assert not verify(data), json.dumps(data)


def test_an_assumption_does_not_carry_over_to_another_claim_or_value(verify):
    claim = "C(swish) == pi^2/12"
    assert verify(restated(claim, claim)).assumed == ("C(swish(x)) = pi^2/12",)
    for other in ("C(swish) > pi^2/12", "C(gelu) == pi^2/12"):
        assert not verify(restated(claim, other))
    forged = restated(claim, "C(swish) == pi^2/13")
    forged["expressions"] = json.loads(json.dumps(forged["expressions"]).replace('"1/12"', '"1/13"'))
    assert forged["expressions"] != restated(claim, claim)["expressions"]
    assert not verify(forged)


@pytest.mark.parametrize("claim", NEIGHBOURS)
def test_the_reader_survives_junk_in_any_place(verify, claim):
    rng, verdicts = random.Random(claim), []
    for _ in range(30):
        data = restated(claim, NEIGHBOURS[claim][0])
        holder, key = rng.choice(list(slots(data)))
        holder[key] = rng.choice(JUNK)
        if rng.random() < 0.2:
            del holder[key]
        result = verify(data)
        verdicts.append((result.verdict, bool(str(result) and result.reason)))
    assert set(verdicts) == {("rejected", True)}


def test_the_reader_survives_damaged_bytes(verify):
    rng, content = random.Random(0), original("exp(x) >= 1 + x").encode()
    for _ in range(200):
        start = rng.randrange(len(content))
        end = rng.choice((start, start + 1, start + 9, len(content)))
        result = verify(content[:start] + rng.randbytes(rng.randrange(3)) + content[end:])
        assert not result or symsig.prove(result.claim, timeout=600)


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "not JSON"), (b"[" * 10**6, "not JSON"), (b" " * (MAX_BYTES + 1), "larger than")],
    ids=len,
)
def test_an_empty_deep_or_oversized_file_is_rejected(verify, content, reason):
    assert reason in verify(content).reason
