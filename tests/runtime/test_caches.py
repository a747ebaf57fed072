import subprocess
import sys
from contextlib import suppress

import pytest

import symsig
from symsig.errors import Undecided
from symsig.runtime.budget import Budget, OutOfWork, limited, spend
from symsig.runtime.caches import Memory, remembered, remembered_property


def cost(work):
    budget = Budget(3600)
    budget.attempt(work)
    return budget.spent


def test_a_job_pays_once_for_each_result_whoever_computed_it():
    computed = []

    @remembered(None)
    def fibonacci(n):
        computed.append(n)
        spend(1)
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    assert fibonacci(10) == 55  # outside any job
    assert [cost(lambda: (fibonacci(30), fibonacci(20))) for _ in range(2)] == [31, 31]
    assert sorted(computed) == list(range(31))


def test_a_kept_result_is_refused_to_an_attempt_that_could_not_have_computed_it():
    dear = remembered(1)(lambda: spend(100))
    dear()
    with pytest.raises(OutOfWork):
        limited(dear, most=99)


def test_a_method_that_failed_is_part_of_the_cost():
    shared = remembered(1)(lambda: spend(100))

    @remembered(1)
    def failing():
        shared()
        spend(10)
        raise Undecided

    @remembered(1)
    def result():
        with suppress(Undecided):
            failing()
        spend(1)

    assert [cost(lambda: (result(), shared())) for _ in range(2)] == [111, 111]


def test_what_an_object_keeps_is_paid_for_too():
    computed = []

    class Holder:
        @remembered_property
        def part(self):
            computed.append(spend(1))

    holder, memory = Holder(), Memory()
    assert [cost(lambda: (holder.part, holder.part, memory.recall("key", spend, 10))) for _ in range(2)] == [11, 11]
    assert len(computed) == 1


@pytest.mark.parametrize(
    "job",
    [
        lambda: symsig.signature("x*sigmoid(x) + abs(x - 1)/3"),
        lambda: symsig.derive("x*Phi(2*x)"),
        lambda: symsig.critical("tanh", "0.3"),
        lambda: symsig.prove("mish(x) >= -0.31"),
    ],
    ids=["signature", "derive", "critical", "prove"],
)
def test_a_real_job_costs_about_the_same_with_full_caches_as_with_empty_ones(job):
    """Not exactly: sympy asks for the signs of some constants only while its own cache lacks them."""
    symsig.clear_caches()
    cold, warm = cost(job), cost(job)
    assert cold > 10_000
    assert warm == pytest.approx(cold, rel=0.02)


ESCAPED = """
import functools, gc, sys, sympy, symsig

def containers():
    modules = [(name, module) for name, module in sys.modules.items() if name.startswith("symsig")]
    members = [(f"{name}.{key}", value) for name, module in modules for key, value in vars(module).items()]
    return {name: len(value) for name, value in members if isinstance(value, dict | list | set) and "__" not in name}

def is_ours(cache):
    function = cache.__wrapped__
    while isinstance(function, functools.partial):
        function = function.args[0] if function.args else function.func
    return (getattr(function, "__module__", None) or "").startswith("symsig")

def filled():
    gc.collect()
    caches = [each for each in gc.get_objects() if type(each) is type(functools.cache(int))]
    return [cache.__wrapped__ for cache in caches if is_ours(cache) and cache.cache_info().currsize]

jobs = [(symsig.signature, "swish"), (symsig.derive, "relu"), (symsig.critical, "tanh"), (symsig.prove, "erf(x) < 1")]
before = containers()
answers = [job(text).to_json() for job, text in jobs]
assert len(filled()) > 30
symsig.clear_caches()
sympy.core.cache.clear_cache()
print(filled(), [name for name, size in containers().items() if size > before.get(name, size)])
assert answers == [job(text).to_json() for job, text in jobs]
"""


def test_no_cache_escapes_the_clearing_and_no_answer_changes():
    """In a new process, every cache that the garbage collector knows is looked at, and every global container."""
    run = subprocess.run([sys.executable, "-c", ESCAPED], capture_output=True, text=True, timeout=600, check=False)
    assert (run.stdout, run.stderr) == ("[] []\n", "")
