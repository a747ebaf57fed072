"""What the pictures hold, the files that are written, and what is refused."""

import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text
from typer.testing import CliRunner

import symsig
from symsig.cli.main import app
from symsig.estimate import phases


def run(*words):
    return CliRunner().invoke(app, ["plot", *map(str, words)], catch_exceptions=False)


def line(axes, label):
    return next(each for each in axes.lines if label in each.get_label()).get_xydata().T


def dots(axes):
    """Each marked point, and whether it is filled."""
    marked = (each for each in axes.lines if each.get_marker() == "o")
    return [(*point, each.get_markerfacecolor() != "white") for each in marked for point in each.get_xydata()]


def test_a_jump_is_not_joined_and_the_primitive_is_compensated():
    values, _, areas = symsig.plot("function", "x + 2 if x > 1 else 0", range=(-2, 3)).axes
    x, y = line(values, "varphi")
    assert np.isnan(x).sum() == 1 and y[x > 1] == pytest.approx(x[x > 1] + 2)
    assert np.allclose(dots(values), [(1, 0, False), (1, 3, False), (1, 0, True)])
    assert np.allclose(values.lines[-2].get_xydata()[-1], (3, 5)) and values.lines[-2].get_label() == "asymptote"
    x, area = line(areas, "int")
    assert area == pytest.approx(np.where(x > 1, 2 * x - 2.5, -(np.maximum(x, 0) ** 2) / 2), abs=1e-10)


def test_coordinates_are_drawn_against_sigma_and_called_estimates():
    picture = symsig.plot("coordinates", ["x", "relu"], mean=0)
    sigma, m2 = picture.axes[3].lines[1].get_xydata().T
    assert m2 == pytest.approx(sigma**2 / 2)
    assert "estimate" in picture.get_supxlabel()


def test_the_variance_map_shows_gelus_two_fixed_points_and_relus_line():
    whole, _ = symsig.plot("variance", "gelu", sigma_w="1.45", sigma_b="0.3").axes
    assert np.allclose(dots(whole), [(0.36113228, 0.36113228, True), (1.44402033, 1.44402033, False)], rtol=1e-4)
    picture = symsig.plot("variance", "relu", sigma_w="sqrt(2)")
    assert not dots(picture.axes[0]) and "every q is fixed" in picture.legends[0].get_texts()[0].get_text()


def test_the_critical_line_of_tanh_parts_its_phases():
    diagram = phases.phase_diagram(phases.MomentGrid.of(symsig.Activation("tanh"), 1), (1, 1.5), (0.3, 1), False)
    assert np.interp(0.3, diagram.line.sigma_b, diagram.line.sigma_w) == pytest.approx(1.39558397515, rel=1e-4)
    assert diagram.chi[0, -1] == pytest.approx(1.06098126414, rel=1e-4)
    assert np.array_equal(diagram.chi[0] > 1, diagram.sigma_w > 1.39558397515)


def test_relu_is_critical_at_one_point_and_has_no_chaotic_phase():
    picture = symsig.plot("phase", "relu")
    assert np.allclose(dots(picture.axes[0]), [(2**0.5, 0, True)])
    assert not any("chaotic" in text.get_text() for text in picture.legends[0].get_texts())


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")])
def test_each_format_replaces_the_file_and_leaves_nothing_else(name, start, tmp_path, caplog):
    (tmp_path / name).write_text("old")
    result = run("function", "-cos(x)", "-o", tmp_path / name, "--range", "-1", "pi")
    assert (result.exit_code, result.output, caplog.text) == (0, "", "")
    assert [file.read_bytes()[: len(start)] for file in tmp_path.iterdir()] == [start]


@pytest.mark.parametrize("kind", ["function", "variance", "phase"])
def test_what_was_typed_stays_text(kind):
    typed = r"$\tanh(x)$"
    labels = [text for text in symsig.plot(kind, typed).findobj(Text) if text.get_text() == typed]
    assert labels and not any(label.get_parse_math() for label in labels)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("pie relu", 2, "function, coordinates, variance, phase"),
        ("function gleu", 2, "gelu"),
        ("function relu --range 2 1", 2, "lower end"),
        ("coordinates relu --range -1 1", 2, "negative"),
        ("function relu --sigma-w 1", 2, "takes no sigma_w"),
        ("variance relu --sigma-w 0", 2, "sigma_w is 0"),
        ("phase relu --sigma-b 1", 2, "sigma_w too"),
        ("phase" + " relu" * 9, 2, "from 1 to 8"),
        ("phase snake --timeout 0.001", 3, "time limit"),
    ],
)
def test_a_failed_run_says_why_and_keeps_the_file(words, status, message, tmp_path):
    (file := tmp_path / "kept.png").write_text("old")
    result = run(*words.split(), "-o", file)
    assert (result.exit_code, file.read_text()) == (status, "old") and message in result.stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.jpg", ".png, .svg or .pdf"), ("none/a.png", "does not exist"), ("folder.png", "ordinary file")],
)
def test_a_file_that_cannot_be_written_is_bad_input(name, message, tmp_path):
    (tmp_path / "folder.png").mkdir()
    result = run("function", "relu", "-o", tmp_path / name)
    assert result.exit_code == 2 and message in result.stderr


def test_a_full_disk_keeps_the_file(tmp_path, monkeypatch):
    def fail(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (file := tmp_path / "kept.svg").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fail)
    result = run("variance", "relu", "-o", file)
    assert result.exit_code == 4 and "No space" in result.stderr
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_without_matplotlib_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = run("function", "relu", "-o", tmp_path / "a.png")
    assert result.exit_code == 2 and "symsig[plot]" in result.stderr


def test_the_correlation_map_of_relu_is_the_arc_cosine_kernel_at_the_fixed_point():
    picture = symsig.plot("correlation", "relu", sigma_w=1, sigma_b=1)
    c, image = picture.axes[0].lines[0].get_xydata().T
    kernel = (np.sqrt(1 - c * c) + (np.pi - np.arccos(c)) * c) / np.pi
    assert (c[0], c[-1]) == (-1, 1) and image == pytest.approx((kernel + 1) / 2, abs=1e-4)
    assert picture.legends[0].get_texts()[0].get_text() == "relu at q = 2"


def test_the_layers_are_drawn_with_a_band_for_a_finite_width():
    variance, correlation, *_ = symsig.plot("layers", "x", layers=8, c="0.25", residual=True, width=64).axes
    assert variance.lines[0].get_ydata() == pytest.approx(2.0 ** np.arange(9), rel=1e-4)
    assert correlation.lines[0].get_ydata() == pytest.approx([0.25] * 9, rel=1e-4)
    assert variance.get_yscale() == "log" and len(variance.collections) == 1


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("layers", {"range": (0, 1)}, "no range"),
        ("variance", {"residual": True}, "no residual"),
        ("correlation", {"range": (0, 2)}, "-1 to 1"),
    ],
)
def test_a_setting_that_does_not_fit_the_kind_is_refused(kind, options, cause):
    with pytest.raises(symsig.InputError, match=cause):
        symsig.plot(kind, "relu", **options)


def test_several_functions_share_their_axes_and_long_labels_fit():
    long = " + ".join(f"0.12345*x^{power}" for power in range(1, 12))
    values, _, _ = symsig.plot("function", ["2*x", "-x"], range=(-1, 1)).axes
    assert [line.get_ydata()[-1] for line in values.lines[:2]] == pytest.approx([2, -1], abs=1e-3)
    for acts in (long, [long, "x"]):
        figure = symsig.plot("function", acts, range=(-1, 1))
        figure.draw_without_rendering()
        box = figure.legends[0].get_window_extent()
        assert 0 <= box.x0 < box.x1 <= figure.bbox.x1
