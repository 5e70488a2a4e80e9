"""`melonnet run`, `list` and `init`, as a user calls them."""

import signal
import sys
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell
from tiny_workbook import (
    MELONNET,
    call,
    edit,
    is_gone,
    melonnet,
    rival_kernel,
    started,
    wait_for,
    write,
)

from melonnet import paths
from melonnet.workbook import document, runs
from melonnet.workbook.cli import command
from melonnet.workbook.schedule import plan

PARAMETERS = """seed = 0  # random seed
lr = 0.1  # 学习率
shuffle = True  # shuffle each epoch
data = ""  # your own table
target = ""  # its class column"""

HANG = """import os, pathlib, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
pathlib.Path("pid.tmp").write_text(f"{os.getpid()} {child.pid}")
os.rename("pid.tmp", "pid")
time.sleep(3600)"""


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    """The command in this process, which starts a second sooner."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(command, arguments)


def result(folder, number):
    return document.read(folder / "build" / "runs" / f"5_{number:02}_tiny.ipynb")


def printed(folder, number):
    return "".join(map(document.printed, result(folder, number).cells))


def test_help_imports_nothing_heavy(tmp_path):
    done = call([sys.executable, "-X", "importtime", *MELONNET[1:], "-h"], tmp_path)
    imported = {line.rpartition("|")[2].strip() for line in done.stdout.splitlines()}
    assert "Commands:" in imported
    assert "click" in imported
    assert not imported & {"numpy", "nbformat", "papermill", "jupyterlab", "tqdm"}


def test_list_shows_defaults_and_meanings(tmp_path, invoke):
    write(tmp_path, 5, parameters=PARAMETERS)
    lines = [line.split() for line in invoke("list").output.splitlines()]
    assert ["5.5", "Tiny", "·", "小"] in lines
    assert ["lr", "=", "0.1", "学习率"] in lines


def test_parameters_reach_the_notebooks_that_have_them(tmp_path):
    home = tmp_path / "我的 {work} book"
    show = "print(ascii([seed, lr, shuffle, target, open(data).read()]))"
    sources = [
        write(home / "notebooks", 5, show, "print('✓ fine')", parameters=PARAMETERS),
        write(home / "notebooks", 6, "print(seed, 'lr' in dir())"),
    ]
    (home / "瓜 1.csv").write_text("rows", encoding="utf-8")
    before = [path.read_bytes() for path in sources]
    target = "好\"瓜' \\n {x} $a$\n"
    given = {"seed": "3", "lr": "-1e-3", "shuffle": "false", "target": target}
    options = [word for pair in given.items() for word in ("-p", *pair)]
    done = melonnet(home, "run", "5.5", *options, "5.6", "-p", "data", "瓜 1.csv")
    assert done.returncode == 0, done.stdout
    assert printed(home, 5) == f"{[3, -0.001, False, target, 'rows']!a}\n✓ fine\n"
    assert printed(home, 6) == "3 False\n"
    assert f"Using the workbook in {home / 'notebooks'}" in done.stdout
    assert "lr applies only to 5.5" in done.stdout
    row = done.stdout.splitlines()[-2].split()
    assert [row[0], *row[2:]] == ["5.5", "s", "1/1", "build/runs/5_05_tiny.ipynb"]
    assert [path.read_bytes() for path in sources] == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("5.11", "Choose from 5.5, 5.6."),
        ("-p sead 1", "Did you mean 'seed'?\n  5.5 has seed, lr, shuffle, data"),
        ("5.6 -p lr 0.5", "no parameter 'lr'.\n  5.6 has seed"),
        ("-p seed 1.5", "seed must be a whole number"),
        ("-p seed -1", "seed must be a whole number from 0"),
        ("-p lr fast", "lr must be a finite number, not 'fast'"),
        ("-p lr nan", "lr must be a finite number"),
        ("-p shuffle maybe", "shuffle must be true or false"),
        ("-p data absent.csv", "absent.csv"),
        ("-p data .", "data must be a file here"),
        ("-p seed 1 -p lr 1 -p seed 1", "seed is given twice"),
        ("--timeout 0", "--timeout"),
        ("--out .", "never overwritten"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(
    tmp_path, invoke, arguments, message
):
    write(tmp_path, 5, "open('ran', 'w')", parameters=PARAMETERS)
    write(tmp_path, 6, "open('ran', 'w')")
    done = invoke("run", *arguments.split())
    assert done.exit_code == 2
    assert message in done.output
    assert len(list(tmp_path.iterdir())) == 2


def test_results_never_replace_another_workbook(tmp_path, invoke):
    write(tmp_path, 1)
    mine = write(tmp_path / "mine", 1, "my_answer = 42")
    assert "never overwritten" in invoke("run", "--out", "mine").output
    assert "my_answer" in mine.read_text(encoding="utf-8")


def test_only_a_result_that_nobody_has_changed_is_replaced(tmp_path, invoke):
    source, target = write(tmp_path, 1), tmp_path / "out" / "5_01_tiny.ipynb"
    target.parent.mkdir()
    result = document.read(source)
    result.metadata["papermill"] = {"parameters": {}, "duration": 2.0}
    document.save(result, target)  # as plain papermill would
    assert "never overwritten" in invoke("run", "--out", "out").output

    target.unlink()
    runs.store(result, target)
    with edit(target) as notebook:  # as JupyterLab would, with no edit
        notebook.metadata["language_info"] = {"name": "python"}
        notebook.metadata.papermill.duration = 2
    runs.prepare(target.parent, [source])

    with edit(target) as notebook:
        notebook.cells[0].source += " My note."
    assert "never overwritten" in invoke("run", "--out", "out").output
    assert runs.store(result, target) != target  # for an edit during the run
    assert "My note." in target.read_text(encoding="utf-8")


def test_a_copy_of_the_parameters_cell_does_not_defeat_p(tmp_path, invoke):
    path = write(
        tmp_path,
        1,
        "print(eta)",
        "# again\neta = 2",
        "print(eta)",
        parameters="eta = 4",
    )
    with edit(path) as notebook:
        twin = new_code_cell("eta: int = 3\nprint()", metadata={"tags": ["parameters"]})
        notebook.cells.insert(2, twin)
    assert invoke("run", "-p", "eta", "0.5").exit_code == 0
    assert printed(tmp_path, 1).split() == ["0.5", "0.5"]


def test_the_source_folder_is_left_as_it_is(tmp_path, invoke):
    (tmp_path / "lib" / "melonnet").mkdir(parents=True)
    source = write(tmp_path / "notebooks", 10, "open('network.npz', 'w').close()")
    assert invoke("run").exit_code == 0
    assert list(source.parent.iterdir()) == [source]
    assert (tmp_path / "build" / "runs" / "network.npz").exists()


def test_a_failure_is_named_and_kept_and_the_others_run(tmp_path, invoke):
    write(tmp_path, 1, "print('before')", "x = 1\nx / 0", "print('after')")
    write(tmp_path, 2, "import os, sys\nsys.stderr.write('no 显卡')\nos._exit(7)")
    write(tmp_path, 3, "raise SystemExit(0)", "print('skipped')")
    write(tmp_path, 4, "print('✓ fine')")
    write(tmp_path, 5, "from melonnet.study import require\nrequire(0, 'Raise eta.')")
    done = invoke("run")
    assert done.exit_code == 1
    assert (
        "5_01_tiny.ipynb stopped:\n"
        "  cell [3], which starts: x = 1\n"
        "  ZeroDivisionError: division by zero\n"
    ) in done.stdout
    assert "the kernel died with exit status 7\n  no 显卡\n" in done.stdout
    assert "5_05_tiny.ipynb stopped:\n  Raise eta.\n\n" in done.stdout
    assert "5_03_tiny.ipynb stopped" in done.stdout
    assert "Traceback" not in done.stdout
    assert printed(tmp_path, 1) == "before\n"
    assert printed(tmp_path, 4) == "✓ fine\n"
    for number in ("5.1", "5.2"):
        assert "part of the way" in invoke("handouts", number, "--from-run").output


@pytest.mark.parametrize(
    ("mark", "options", "status"), [("✗", [], 0), ("?", ["--strict"], 1)]
)
def test_a_claim_that_does_not_hold_is_listed_in_any_locale(
    tmp_path, mark, options, status
):
    write(tmp_path, 1, "print('✓ true')", f"print('{mark} 西瓜 is square')")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii"}
    done = melonnet(tmp_path, "run", *options, **locale)
    assert done.returncode == status, done.stdout
    assert f"  {mark} 西瓜 is square" in done.stdout
    assert "1/2" in done.stdout


def test_a_rival_python3_kernel_is_not_used(tmp_path):
    write(tmp_path, 1, "import sys; print(sys.prefix == " + repr(sys.prefix) + ")")
    rival = rival_kernel(tmp_path)
    plain = "from jupyter_client.kernelspec import get_kernel_spec as get"
    plain += "; print(get('python3').argv)"
    assert "false" in call([sys.executable, "-c", plain], tmp_path, **rival).stdout
    assert melonnet(tmp_path, "run", **rival).returncode == 0
    assert printed(tmp_path, 1) == "True\n"


def test_the_timeout_kills_the_kernel_and_keeps_the_partial_notebook(tmp_path, invoke):
    write(tmp_path, 1, "print('before')", HANG)
    done = invoke("run", "--timeout", "15")
    assert done.exit_code == 1
    assert "cell [3]" in done.stdout
    assert "timed out after 15 s" in done.stdout
    assert all(is_gone(int(pid)) for pid in (tmp_path / "pid").read_bytes().split())
    assert printed(tmp_path, 1) == "before\n"


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_no_kernel_and_the_earlier_result(tmp_path, invoke, number):
    write(tmp_path, 1, "print(seed)", f"if seed:\n    exec({HANG!r})")
    write(tmp_path, 2)
    write(tmp_path, 10)
    assert invoke("run", "5.1").exit_code == 0
    with started([*MELONNET, "run", "--cores=1", "-p", "seed", "1"], tmp_path) as run:
        wait_for((tmp_path / "pid").exists, "the kernel")
        run.send_signal(number)
        output = run.communicate(timeout=120)[0]
    assert run.returncode == 130
    assert "Traceback" not in output
    assert output.count("not run") == 2
    assert all(is_gone(int(pid)) for pid in (tmp_path / "pid").read_bytes().split())
    assert printed(tmp_path, 1) == "0\n"
    assert len(list((tmp_path / "build" / "runs").iterdir())) == 1


def test_two_runs_at_once_leave_one_whole_result(tmp_path):
    meet = """import os, time
open(f"{seed}.here", "w").close()
while not os.path.exists(f"{3 - seed}.here"):
    time.sleep(0.01)"""
    write(tmp_path, 1, "print(seed)", meet, "print(str(seed) * 200_000)")
    run = [*MELONNET, "run", "-p", "seed"]
    with started([*run, "1"], tmp_path) as one, started([*run, "2"], tmp_path) as two:
        assert [one.wait(180), two.wait(180)] == [0, 0]
    assert set(printed(tmp_path, 1)) in ({"1", "\n"}, {"2", "\n"})
    assert len(printed(tmp_path, 1)) == 200_003
    assert len(list((tmp_path / "build" / "runs").iterdir())) == 1


@pytest.mark.parametrize("cores", [1, 2])
def test_kernels_get_their_share_of_the_cores(tmp_path, invoke, monkeypatch, cores):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    threads = "import os; print(os.environ['OPENBLAS_NUM_THREADS'])"
    write(tmp_path, 1, threads)
    write(tmp_path, 2, threads, "import time; time.sleep(2); open('done', 'w').close()")
    write(tmp_path, 10, threads, "open('done').close()")
    assert invoke("run", "--cores", str(cores)).exit_code == 0
    assert [int(printed(tmp_path, n)) for n in (1, 2, 10)] == [1, 1, cores]


@given(st.sets(st.integers(1, 10), min_size=1), st.integers(1, 64))
def test_a_plan_runs_each_job_once_within_the_cores(numbers, cores):
    jobs = [SimpleNamespace(number=f"5.{n}") for n in sorted(numbers)]
    rounds = plan(jobs, cores)
    assert [job for batch, _ in rounds for job in batch] == jobs
    assert all(1 <= min(len(batch), cores) * each <= cores for batch, each in rounds)


def test_init_copies_what_is_missing_and_nothing_else(tmp_path, invoke, monkeypatch):
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "packaged")
    one, two = write(paths.NOTEBOOKS, 1), write(paths.NOTEBOOKS, 2)
    (paths.NOTEBOOKS / "README.md").write_bytes(b"start")
    assert "b: 2" in invoke("init", "a/b").output
    mine = tmp_path / "a" / "b"
    (mine / one.name).write_bytes(b"my work")
    (mine / two.name).unlink()
    assert f"Kept your {one.name}" in invoke("init", "a/b").output
    assert (mine / one.name).read_bytes() == b"my work"
    assert document.read(mine / two.name).cells == document.read(two).cells


def test_handouts_from_a_run_needs_a_run(invoke):
    done = invoke("handouts", "--from-run")
    assert done.exit_code == 2
    assert "Use `melonnet run` first" in done.output
