import pickle

from symsig.errors import DomainError, InputError


def test_carets_stand_under_the_span():
    assert str(InputError("Bad.", "x + log(x)", (4, 10))) == "Bad.\n  x + log(x)\n      ^^^^^^"


def test_a_message_without_a_place_stands_alone():
    assert str(InputError("Bad.", "x")) == "Bad."


def test_only_the_line_of_the_span_is_shown():
    assert str(InputError("Bad.", "a = 1\r\nb $\r\nc", (9, 14))) == "Bad.\n  line 2: b $\n            ^"


def test_wide_characters_take_two_columns():
    assert str(InputError("Bad.", "ｘ＊y", (2, 3))) == "Bad.\n  ｘ＊y\n      ^"


def test_a_long_line_is_cut_around_the_span():
    _, line, carets = str(InputError("Bad.", "a" * 5000 + "?" + "b" * 5000, (5000, 5001))).split("\n")
    assert len(line) < 80
    assert line[carets.index("^")] == "?"


def test_control_characters_do_not_reach_the_terminal():
    assert "\x1b" not in str(InputError("Bad.", "x\x1b[2J", (1, 2)))


def test_an_error_survives_pickling():
    copy = pickle.loads(pickle.dumps(DomainError("Bad.", "1/x", (0, 3))))
    assert (type(copy), copy.message, copy.source, copy.span) == (DomainError, "Bad.", "1/x", (0, 3))
