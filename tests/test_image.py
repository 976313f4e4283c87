"""The image's tasks and scripts, with stand-ins for the container tools and for HTK."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from invoke import Program

import tasks
from fsr.cli import command
from fsr.cli.options import open_settings
from fsr.hmm.htk.tools import EMBEDDED_TOOLS, TOOLS
from fsr.synthetic import synthetic_corpus
from tests.pages import CHECKOUT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the image's scripts are for Linux")

AWKWARD = "Łucja's $(frames), `1`; take=2"


def write_program(path, body=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def write_stand_in(program, log, info=""):
    """A program that notes its name and arguments in `log`, as a line of JSON."""
    write_program(program)
    program.write_text(
        f"#!{sys.executable} -S\nimport json, sys\n"
        f"if sys.argv[1:] == ['info']: print({info!r})\n"
        f"print(json.dumps([{program.name!r}, *sys.argv[1:]]), file=open({str(log)!r}, 'a'))\n"
        "print('box')\nsys.exit(7 if 'failing' in sys.argv else 0)\n"
    )


@pytest.fixture
def invoke(tmp_path, monkeypatch, capsys):
    """Run a task; return what it said and the calls that the container tools got."""
    log = tmp_path / "calls"
    log.touch()
    for tool in ("docker", "podman", "buildah"):
        write_stand_in(tmp_path / "bin" / tool, log)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("FSR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "getuid", lambda: 1234)
    monkeypatch.setattr(os, "getgid", lambda: 56)
    monkeypatch.setattr(os, "getgroups", lambda: [56, 78])
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = 0
        try:
            Program(namespace=tasks.namespace).run(["invoke", *words])
        except SystemExit as stop:
            status = stop.code
        calls = map(json.loads, log.read_text().splitlines())
        return status, capsys.readouterr().err, [call for call in calls if call[1] != "info"]

    return run


def test_a_run_mounts_the_corpus_read_only_and_is_the_callers(invoke, tmp_path):
    (tmp_path / AWKWARD).mkdir()
    _, _, (call,) = invoke("image-run", "leave-one-out --jobs 2", "--corpus", AWKWARD)
    assert call[:3] == ["docker", "run", "--rm"]
    assert call[call.index("--user") :] == [
        *("--user", "1234:56"),
        *("--volume", f"{tmp_path / AWKWARD}:/corpus/{AWKWARD}:ro"),
        *("--volume", f"{tmp_path}/results:/work/results:rw"),
        *("--volume", f"{tmp_path}/cache/image:/cache:rw"),
        *("fsr", "invoke", "leave-one-out", "--jobs", "2", "--corpus", f"/corpus/{AWKWARD}"),
    ]


DOCKER = "Server:\n Name: rootless-lab\n Security Options:\n  seccomp\n  {}\n  cgroupns"
PODMAN = """host:
  buildahVersion: 1.37.5
  ociRuntime:
    name: {}
  rootlessNetworkCmd: pasta
  security:
    rootless: {}
  serviceIsRemote: {}"""
KEEP_ID = "--userns=keep-id --group-add=keep-groups --user 1234:56"


@pytest.mark.parametrize(
    ("tool", "info", "expected"),
    [
        ("docker", DOCKER.format("selinux"), "--group-add=78 --user 1234:56"),
        ("docker", DOCKER.format("rootless"), "--user 0:0"),
        ("docker", DOCKER.format("userns"), "--userns=host --group-add=78 --user 1234:56"),
        ("docker", PODMAN.format("crun", "true", "false"), KEEP_ID),
        ("podman", PODMAN.format("crun", "true", "false"), KEEP_ID),
        ("podman", PODMAN.format("runc", "true", "false"), "--userns=keep-id --user 1234:56"),
        ("podman", PODMAN.format("crun", "true", "true"), "--userns=keep-id --user 1234:56"),
        ("podman", PODMAN.format("crun", "false", "true"), "--group-add=78 --user 1234:56"),
    ],
)
def test_the_container_is_the_caller_however_users_are_mapped(
    invoke, tmp_path, tool, info, expected
):
    write_stand_in(tmp_path / "bin" / tool, tmp_path / "calls", info)
    _, _, (call,) = invoke("image-run", "check", "--tool", tool)
    options = call[call.index("--security-opt") : call.index("--volume")]
    assert " ".join(options) == f"--security-opt label=disable {expected}"


def test_buildahs_container_is_made_without_selinux_labels(invoke):
    _, _, (made, run, _) = invoke("image-run", "check", "--tool", "buildah")
    assert made[-3:] == ["--security-opt", "label=disable", "fsr"]
    assert run[2:4] == ["--user", "0:0"]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_clone_with_autocrlf_has_the_same_bytes(tmp_path):
    def git(*words):
        options = [
            "-c",
            "core.autocrlf=true",
            "-c",
            "user.name=A",
            "-c",
            "user.email=a@example.org",
        ]
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        subprocess.run(["git", *options, *words], cwd=origin, env=environment, check=True)

    origin = tmp_path / "origin"
    for folder in ".ci", "docker", "grammars", "htk_templates", "tests/hmm/htk/fixtures":
        shutil.copytree(CHECKOUT / folder, origin / folder)
    for file in ".gitattributes", ".dockerignore", "Dockerfile":
        shutil.copy(CHECKOUT / file, origin)
    (origin / "tests/stored").mkdir()
    (origin / "tests/stored/manifest.csv").write_bytes(b"path\r\na\r\n")
    files = [path.relative_to(origin) for path in origin.rglob("*") if path.is_file()]
    git("init")
    git("add", "--force", ".")
    git("commit", "--message", "All")
    git("clone", ".", "../clone")
    for file in files:
        assert (tmp_path / "clone" / file).read_bytes() == (origin / file).read_bytes(), file


def test_a_tool_that_does_not_work_is_passed_over(invoke, tmp_path):
    write_program(tmp_path / "bin" / "docker", "exit 1")
    _, _, (call,) = invoke("image-run", "check")
    assert call[0] == "podman"
    assert "--userns=keep-id" in call


def test_buildahs_container_is_removed_after_a_failure(invoke):
    status, _, calls = invoke("image-run", "failing", "--tool", "buildah")
    assert status == 7
    assert calls[1][-5:] == ["box", "--", "/opt/fsr/entrypoint.sh", "invoke", "failing"]
    assert calls[2] == ["buildah", "rm", "box"]


def test_a_build_names_htks_folder_as_a_context(invoke, tmp_path):
    write_program(tmp_path / AWKWARD / "bin" / "HVite")
    _, _, (call,) = invoke("image-build", "--htk", AWKWARD, "--base", "mine")
    assert call == [
        *("docker", "build", "--tag", "fsr", "--build-context", f"htk={tmp_path / AWKWARD}"),
        *("--build-arg", "BASE=mine", str(CHECKOUT)),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["image-build", "--htk", "bin"], "holds no HVite"),
        (["image-run", "check", "--corpus", "absent"], "absent is not a folder"),
        (["image-run", "check", "--corpus", ""], "--corpus is empty"),
        (["image-run", "check", "--out", "12:30"], "has a colon"),
        (["image-run", "check 'open"], "No closing quotation"),
        (["image-run", "train --out model.fsr"], "would vanish"),
        (["image-run", "leave-one-out --keep-htk=results/../htk"], "would vanish"),
    ],
)
def test_bad_options_start_no_container(invoke, words, message):
    status, said, calls = invoke(*words)
    assert (status, calls) == (1, [])
    assert message in said


@pytest.fixture
def scripts(tmp_path):
    """The folder /opt/fsr of an image."""
    folder = Path(shutil.copytree(CHECKOUT / "docker", tmp_path / "opt"))
    (folder / "kernels").mkdir()
    (folder / "kernels" / "build").write_text("1\n")
    (folder / "kernels" / "compiled.nbc").write_text("kernel")
    return folder


def run_script(*words, **environment):
    environment.setdefault("PATH", os.defpath)
    return subprocess.run(["sh", *words], env=environment, capture_output=True, text=True)


def test_htk_is_taken_from_anywhere_in_its_context(scripts, tmp_path):
    tools = {*TOOLS, *EMBEDDED_TOOLS, "HResults"}
    for tool in tools:
        write_program(tmp_path / "given" / "HTKTools" / tool, "exit 1")
        write_program(tmp_path / "given" / "my htk" / "bin" / tool)
    assert run_script(scripts / "take-htk.sh", tmp_path / "given", tmp_path / "htk").returncode == 0
    assert {path.name for path in (tmp_path / "htk").iterdir()} == tools


@pytest.mark.parametrize(
    ("tools", "body", "status", "message"),
    [
        ((), "", 0, "built-in engine"),
        (TOOLS[:-1], "", 1, "holds no HVite"),
        (TOOLS, "", 0, "holds no HERest, so the image will lack it"),
        (TOOLS, "exit 127", 1, "HCompV does not start"),
    ],
)
def test_only_an_empty_context_builds_without_htk(scripts, tmp_path, tools, body, status, message):
    (tmp_path / "given").mkdir()
    for tool in tools:
        write_program(tmp_path / "given" / tool, body)
    done = run_script(scripts / "take-htk.sh", tmp_path / "given", tmp_path / "htk")
    assert done.returncode == status
    assert message in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("has_htk", "chosen", "engine"),
    [(True, "", "htk"), (True, "builtin", "builtin"), (False, "", "")],
)
def test_the_entrypoint_chooses_the_engine_and_offers_the_kernels(
    scripts, tmp_path, has_htk, chosen, engine
):
    if has_htk:
        write_program(tmp_path / "htk" / "HVite")
    done = run_script(
        *(
            scripts / "entrypoint.sh",
            "sh",
            "-c",
            'echo "$FSR_ENGINE"; cat "$NUMBA_CACHE_DIR"/*.nbc',
        ),
        FSR_CACHE=tmp_path / "my cache",
        FSR_HTK_BIN=tmp_path / "htk",
        FSR_ENGINE=chosen,
    )
    assert done.stdout.splitlines() == [engine, "kernel"]
    assert ("built-in engine" in done.stderr) == (not has_htk)


def test_the_warm_up_gives_tasks_only_options_that_they_take(scripts, fsr, tmp_path, monkeypatch):
    write_stand_in(tmp_path / "bin" / "fsr", tmp_path / "calls")
    path = f"{tmp_path / 'bin'}:{os.defpath}"
    done = run_script(scripts / "compile-kernels.sh", scripts / "kernels", PATH=path)
    assert done.returncode == 0, done.stderr
    calls = [json.loads(line)[1:] for line in (tmp_path / "calls").read_text().splitlines()]
    assert {"reproduce-table4", "train", "recognize"} <= {task for task, *_ in calls}

    monkeypatch.setattr(command, "_run", command._arguments)  # Check the options, and stop there.
    recordings = {f"corpus/{one.id}" for one in synthetic_corpus(quick=True).recordings}
    for words in calls:
        outcome = fsr(shlex.join(words))
        assert outcome.status == 0, outcome.err
        assert {word for word in words if word.startswith("corpus/")} <= recordings
        if "--settings" in words:
            assert open_settings(Path(words[words.index("--settings") + 1])) != open_settings(None)


def test_all_that_the_dockerfile_copies_exists_and_is_let_into_the_build():
    let_in = re.findall(r"^!(.+)", (CHECKOUT / ".dockerignore").read_text(), re.M)
    copies = re.findall(r"^COPY (?!--from)(.+) \S+", (CHECKOUT / "Dockerfile").read_text(), re.M)
    sources = [Path(word) for copy in copies for word in copy.split() if not word.startswith("--")]
    assert Path("docker/entrypoint.sh") in sources
    for source in sources:
        assert (CHECKOUT / source).exists() and any(map(source.is_relative_to, let_in)), source
