from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.prepare.opening import open_corpus
from tests.landmarks.takes import write_takes
from tests.live.signer import HEIGHT, WIDTH, Caller, held, spelled


@pytest.fixture(autouse=True)
def a_hand_in_view(signer):
    signer.shows(held("A"))


def listed(folder):
    return [(r.signer, " ".join(r.letters), r.split) for r in open_corpus(folder).recordings]


def test_looking_writes_nothing(caller, folder):
    caller.prepare("A B")
    assert len(caller.prepare("word, cat, dog", kind="words")["recorder"]["tiles"]) == 3
    caller.watch(30)
    assert not folder.exists()


def test_takes_come_in_rounds_and_each_is_saved_at_once(caller, folder):
    assert caller.prepare("a b", takes=2)["recorder"]["missing"] == 4
    caller.ask("start")
    phases = [answer["prompt"]["phase"] for answer in caller.watch(19)]
    assert phases == ["countdown"] * 3 + ["recording"] * 15 + ["waiting"]
    assert listed(folder) == [("signer1", "A", "train")]
    assert caller.record()["missing"] == 0
    assert [label for _, label, _ in listed(folder)] == list("ABAB")
    assert {path.suffix for path in folder.rglob("*.*")} == {".csv", ".toml", ".json", ".npy"}


@pytest.mark.parametrize("step", [1, 3])
def test_a_take_is_the_cameras_own_view_at_a_steady_rate(caller, signer, folder, step):
    moving = held("A")[0] + np.arange(120, dtype=np.float32)[:, None, None] * (1, 0, 0)
    signer.shows(moving)
    caller.prepare("A")
    caller.record(step=step)
    (take,) = open_corpus(folder).recordings
    assert take.source.fps == 30
    np.testing.assert_allclose(take.source.landmarks(), moving[4:19], atol=1e-3)


def test_another_day_and_another_signer_go_on_where_the_corpus_is(caller, open_app, folder):
    caller.prepare("A B C", signer="First  Signer")
    caller.ask("start")
    caller.watch(25)
    later = Caller(open_app())
    plan = later.ask("greet")["plan"]
    assert later.ask("prepare", plan=plan | {"signer": "first signer"})["recorder"]["missing"] == 2
    later.record()
    assert later.ask("prepare", plan=plan | {"signer": "second"})["recorder"]["missing"] == 3
    assert [row[:2] for row in listed(folder)] == [("First Signer", letter) for letter in "ABC"]


def test_a_retake_replaces_the_row_only_when_it_is_saved_and_keeps_the_file(caller, folder):
    caller.prepare("A B")
    caller.record()
    before = {path: path.read_bytes() for path in folder.glob("takes/*.npy")}
    caller.ask("redo")
    caller.watch(10)
    caller.ask("pause")
    assert len(listed(folder)) == 2
    caller.record()
    caller.record("again", label="A")
    ids = [recording.id for recording in open_corpus(folder).recordings]
    assert ids == ["takes/0003_signer1_B.npy", "takes/0004_signer1_A.npy"]
    assert all(path.read_bytes() == content for path, content in before.items())


def test_a_skipped_letter_stays_missing(caller, folder):
    caller.prepare("A B")
    caller.ask("start")
    assert caller.record("skip")["missing"] == 1
    assert listed(folder) == [("signer1", "B", "train")]


def test_the_countdown_waits_for_a_hand_and_a_lost_hand_is_asked_for_again(caller, signer, folder):
    caller.prepare("A")
    caller.ask("start")
    signer.shows([])
    assert {answer["prompt"]["phase"] for answer in caller.watch()} == {"waiting"}
    signer.shows(held("A")[:8])
    caller.watch()
    assert "hand was lost" in caller.shown["recorder"]["remark"]
    assert caller.shown["prompt"]["text"] == "A"
    assert not (folder / "takes").exists()


def test_a_word_ends_when_the_hand_leaves(caller, signer, folder):
    signer.shows(spelled("ALA"))
    caller.prepare("# names\nala\n", kind="words", letter_seconds=5, split="test")
    caller.record()
    assert listed(folder) == [("signer1", "A L A", "test")]
    assert len(np.load(folder / "takes" / "0001_signer1_ALA.npy")) == len(spelled("ALA")) - 4
    assert caller.frame < len(spelled("ALA")) + 30


def test_a_word_that_hardly_changes_the_hand_is_kept_at_the_third_try(caller, signer, folder):
    signer.shows(held("U")[:30])
    caller.prepare("UR", kind="words")
    assert "too few letters again: look at it" in caller.record()["remark"]
    assert caller.frame > 2 * 120 and listed(folder) == [("signer1", "U R", "train")]


def test_the_only_take_can_be_removed_and_comes_back_with_what_was_typed_in_its_row(caller, folder):
    caller.prepare("A")
    caller.record()
    manifest = folder / "manifest.csv"
    header, row = manifest.read_text("utf-8").splitlines()
    manifest.write_text(f"{header},note\n{row},dim light\n", "utf-8")
    (take,) = caller.ask("takes", label="A")["takes"]
    assert caller.ask("move", id=take["id"], split=None)["recorder"]["missing"] == 1
    assert "no longer among" in caller.ask("move", id=take["id"], split="test")["fault"]
    assert caller.ask("undo")["recorder"]["missing"] == 0
    assert f"{row},dim light" in manifest.read_text("utf-8")


def test_a_new_digraph_leaves_an_earlier_word_as_it_was(caller, signer, folder):
    signer.shows(spelled("LAB"))
    for text, kind in ("S Z", "letters"), ("SZ", "words"), ("SZ", "letters"):
        caller.prepare(text, kind=kind)
        caller.record()
    assert [label for _, label, _ in listed(folder)] == ["S", "Z", "S Z", "SZ"]


@pytest.mark.parametrize("name", ["../../outside", "=1+1", "<b>x</b>", 'a,"b"', "CON", "Żó 手"])
def test_names_stay_text_and_files_stay_in_the_corpus(caller, folder, name):
    caller.prepare("../ =", signer=name)
    caller.record()
    assert listed(folder) == [(name, "../", "train"), (name, "=", "train")]
    assert list(folder.parent.iterdir()) == [folder]
    assert len(list(folder.glob("takes/*.npy"))) == 2
    assert ",=" not in (folder / "manifest.csv").read_text("utf-8")


def test_a_link_out_of_the_corpus_is_not_followed(caller, folder, tmp_path):
    folder.mkdir()
    (outside := tmp_path / "outside").mkdir()
    (folder / "takes").symlink_to(outside)
    caller.prepare("A")
    caller.record()
    assert "leads out of the corpus" in caller.shown["fault"]
    assert not any(outside.iterdir())


def test_video_is_kept_when_it_is_asked_for(caller, folder):
    av = pytest.importorskip("av")
    caller.prepare("A", video=True)
    caller.record()
    with av.open(folder / "videos" / "0001_signer1_A.mp4") as video:
        assert video.streams.video[0].average_rate == 30
        pictures = [frame.to_ndarray(format="gray") for frame in video.decode(video=0)]
    assert np.shape(pictures) == (15, HEIGHT, WIDTH)
    assert pictures[0][10, 10] > 200 > pictures[0][10, -10]


def test_two_servers_lose_none_of_each_others_takes(open_app, folder):
    def record(caller, name):
        caller.prepare("A B C D E F G H", signer=name)
        caller.record()

    callers = [Caller(open_app()), Caller(open_app())]
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(record, callers, ["a b", "a-b"]))
    assert sorted(label for _, label, _ in listed(folder)) == sorted(2 * "ABCDEFGH")
    assert len(list(folder.glob("takes/*.npy"))) == 16


def test_another_cameras_corpus_keeps_its_description_and_columns(open_app, folder):
    write_takes(folder, signers=["I"], takes=1)
    (folder / "manifest.csv").write_text("path,signer,label,split,note\nI/AW_0.npy,I,aw,train,ok\n")
    (folder / "corpus.toml").write_text(described := "[camera]\nfps = 15\nmirrored = true\n")
    caller = Caller(open_app())
    caller.prepare("A")
    caller.record()
    cameras = [r.source.description.camera for r in open_corpus(folder).recordings]
    assert [(camera.fps, camera.mirrored) for camera in cameras] == [(15, True), (30, False)]
    assert "I/AW_0.npy,I,aw,train,ok\n" in (folder / "manifest.csv").read_text()
    assert (folder / "corpus.toml").read_text() == described


def test_a_corpus_of_depth_is_refused(open_app, folder):
    folder.mkdir()
    (folder / "corpus.toml").write_text('input = "depth"')
    with pytest.raises(FsrError, match="is a corpus of depth"):
        open_app()


def test_a_manifest_that_was_spoilt_meanwhile_is_left_alone(caller, folder):
    caller.prepare("A B")
    caller.ask("start")
    caller.watch(25)
    (folder / "manifest.csv").write_text("half an edit")
    caller.watch(25)
    assert "has no column called" in caller.shown["fault"]
    assert caller.shown["prompt"] is None
    assert (folder / "manifest.csv").read_text() == "half an edit"
    assert len(list(folder.glob("takes/*.npy"))) == 1


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"text": " "}, "alphabet is empty"),
        ({"text": "ABCDEFGHIJKLMNOP"}, "Put spaces between"),
        ({"text": "abcde"}, "Put spaces between"),
        ({"text": "A [B"}, "is not one letter"),
        ({"text": "cat\ndog (pet)\nrat", "kind": "words"}, "The word list, line 2"),
        ({"text": " ".join(map(str, range(1001)))}, "over 1,000 entries"),
        ({"signer": " "}, "Type a name"),
        ({"signer": "a\0b"}, "Type a name"),
        ({"takes": 0}, "Check the takes"),
        ({"letter_seconds": ""}, "Check the letter seconds"),
    ],
)
def test_a_bad_plan_gets_a_message(caller, plan, message):
    assert message in caller.prepare(**{"text": "A"} | plan)["fault"]
    assert "fault" in caller.ask("start")


def test_a_label_that_no_manifest_can_hold_is_not_recorded(caller):
    caller.prepare("A")
    assert "Check the label" in caller.ask("again", label="\0")["fault"]
