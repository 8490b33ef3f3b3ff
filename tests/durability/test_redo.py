"""The redo log in front of SQLite: what a crash leaves in it, and what damage to it costs."""

import random
import shutil
import tempfile
from contextlib import closing
from pathlib import Path
from threading import Event
from unittest.mock import Mock

import pytest

from qmgr import Message
from qmgr.engine.entries import NEVER, Content
from qmgr.engine.journal import Batch
from qmgr.engine.parts import ALONE
from qmgr.mqi import limits
from qmgr.store import redo
from qmgr.store.base import StoreError
from qmgr.store.choice import open_unsynced
from qmgr.store.logged import LoggedStore
from qmgr.store.logged_reader import LoggedReader
from qmgr.store.models import Fact, RecordRow
from qmgr.store.rows import unseal
from qmgr.store.sqlite import SqliteStore
from tests.support.commands import run
from tests.support.templates import create_store
from tests.support.waiting import PATIENCE, drain, until

TEXTS = [f"<{number}>" for number in range(5)]


@pytest.fixture
def daemon_url():
    return None


def never_idle(location, tenure):
    store = LoggedStore(location.store)
    store.can_shrink = lambda: False
    return store


@pytest.fixture
def crashed(daemon):
    """The file of the log that has the puts, of which the tables have none."""
    daemon.stop()
    daemon.start(never_idle)
    with daemon.connect() as qm:
        qm.mqsc("DEFINE QLOCAL(Q) DEFPSIST(YES)")
        for text in TEXTS:
            qm.put1("Q", text)
    daemon.kill()
    return redo.paths(daemon.location.store)[0]


def alter(path, text):
    data = path.read_bytes()
    assert data.count(text.encode()) == 1
    path.write_bytes(data.replace(text.encode(), b"???"))


def texts_after_a_start(daemon):
    daemon.start()
    return drain(daemon.connect().open("Q"))


def test_a_last_record_that_was_torn_is_dropped_and_the_rest_are_served(daemon, crashed):
    alter(crashed, TEXTS[-1])

    assert texts_after_a_start(daemon) == TEXTS[:-1]


@pytest.mark.parametrize(
    ("damage", "named", "saved"),
    [
        (lambda log: alter(log, TEXTS[2]), "has lost 1 of its latest", TEXTS[:2] + TEXTS[3:]),
        (lambda log: log.with_name("store.db-redo1").unlink(), "store.db-redo1 is missing", TEXTS),
    ],
)
def test_a_log_with_a_gap_stops_the_start_and_bkpmqm_saves_the_rest(
    daemon, crashed, tmp_path, damage, named, saved
):
    damage(crashed)

    refusal = run("strmqm", "QM1")
    backup = run("bkpmqm", "QM1", tmp_path / "saved")
    shutil.rmtree(daemon.location.folder)
    assert run("rstmqm", "QM1", tmp_path / "saved").returncode == 0

    assert (refusal.returncode, backup.returncode) == (71, 10)
    assert named in refusal.stderr
    assert named in backup.stderr
    assert texts_after_a_start(daemon) == saved


def test_damage_to_sqlites_own_log_costs_nothing(daemon, qm):
    qm.mqsc("DEFINE QLOCAL(Q) DEFPSIST(YES)")
    store = daemon.location.store
    for text in TEXTS[:2]:
        qm.put1("Q", text)
        until(lambda text=text: text.encode() in store.read_bytes(), "a fold")
    qm.put1("Q", TEXTS[2])
    daemon.kill()
    log = Path(f"{store}-wal")
    log.write_bytes(log.read_bytes()[:32].ljust(log.stat().st_size, b"\0"))

    assert texts_after_a_start(daemon) == TEXTS[:3]


def test_an_orderly_end_leaves_everything_in_one_file(daemon, crashed):
    daemon.start()
    daemon.connect().put1("Q", "later")
    daemon.stop()

    assert [each.name for each in daemon.location.folder.glob("store*")] == ["store.db"]
    assert texts_after_a_start(daemon) == [*TEXTS, "later"]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "REDO_BYTES", 2000)
    create_store(tmp_path / "store.db")
    return tmp_path / "store.db"


def commit(store, records, size=0):
    store.write(Batch(1, size, records={("kind", name): text for name, text in records.items()}))
    store.commit()


def records_in(store):
    with closing(store), store.snapshot():
        return {name: text for _, name, text in map(unseal, store.rows(RecordRow))}


def test_a_reader_sees_each_commit_through_folds_and_large_batches(path):
    chance, wanted, store = random.Random(1), {}, LoggedStore(path)
    for step in range(150):
        records = {
            str(chance.randrange(12)): chance.choice([None, str(step) * chance.randrange(1, 99)])
            for _ in range(3)
        }
        commit(store, records, chance.choices([0, limits.REDO_BATCH_BYTES], [20, 1])[0])
        wanted = {name: text for name, text in (wanted | records).items() if text}
        assert records_in(LoggedReader(path)) == wanted
    store.close()
    assert records_in(SqliteStore(path)) == wanted


def fill(store, acknowledged, size):
    for name in map(str, range(100)):
        commit(store, {name: "x" * 500}, size)
        acknowledged.append(name)


def crash(path):
    """The store as it would be if its process died now, which it must not be writing."""
    copy = Path(tempfile.mkdtemp(dir=path.parent))
    for file in path.parent.glob("store.db*"):
        shutil.copy(file, copy)
    return copy / path.name


@pytest.mark.parametrize("size", [0, limits.REDO_BATCH_BYTES])
def test_after_a_fold_has_failed_its_records_are_never_written_over(path, monkeypatch, size):
    def fail_once(store, changes):
        monkeypatch.setattr(SqliteStore, "stage", stage)
        raise StoreError("disk I/O error")

    store, stage, told, acknowledged = LoggedStore(path), SqliteStore.stage, [], []
    store.watch(told.append)
    commit(store, {"first": "x"})
    monkeypatch.setattr(SqliteStore, "stage", fail_once)
    commit(store, {"folded": "x" * limits.REDO_BYTES})
    with pytest.raises(StoreError, match="I/O error"):
        fill(store, acknowledged, size)
    store.close()

    assert len(told) == 1
    assert {"first", "folded", *acknowledged} <= records_in(LoggedStore(path)).keys()


def test_a_last_fold_that_fails_names_the_files_that_are_needed(path, monkeypatch):
    store = LoggedStore(path)
    commit(store, {"kept": "x"})
    with monkeypatch.context() as patch:
        patch.setattr(SqliteStore, "commit", Mock(side_effect=StoreError("disk is full")))
        with pytest.raises(StoreError, match=r"disk is full.*store\.db-redo0"):
            store.close()

    assert records_in(LoggedStore(path)) == {"kept": "x"}


def test_a_body_can_be_read_back_while_it_is_being_folded(path, monkeypatch):
    def held(store, changes):
        assert released.wait(PATIENCE)
        stage(store, changes)

    message, stage, released = Message(bytes(limits.REDO_BYTES)), SqliteStore.stage, Event()
    content = Content(7, message, len(message.body), True, 0, NEVER, 0, None, ALONE)
    with closing(LoggedStore(path)) as store:
        commit(store, {"first": "x"})
        monkeypatch.setattr(SqliteStore, "stage", held)
        store.write(Batch(2, contents={7: content}))
        store.commit()

        assert store.read_message(7) == message
        released.set()


def test_a_reader_that_a_fold_overtakes_reads_again(path, monkeypatch):
    def late(*arguments):
        monkeypatch.setattr(redo, "read", read)
        store.shrink()
        store.shrink()
        return read(*arguments)

    with closing(LoggedStore(path)) as store:
        commit(store, {"acknowledged": "x"})
        read = redo.read
        monkeypatch.setattr(redo, "read", late)

        assert records_in(LoggedReader(path)) == {"acknowledged": "x"}


def test_the_log_of_an_earlier_run_is_not_taken_for_this_one(path):
    with closing(LoggedStore(path)) as store:
        commit(store, {"a": "old"})
        commit(store, {"b": "old"})
        earlier = redo.paths(path)[0].read_bytes()
    with closing(LoggedStore(path)) as store:
        commit(store, {"b": None})
        copy = crash(path)
    redo.paths(copy)[1].write_bytes(earlier)

    assert records_in(LoggedStore(copy)) == {"a": "old"}


def test_no_changed_byte_of_a_record_or_of_the_mark_is_believed(path):
    with closing(LoggedStore(path)) as store:
        commit(store, {"first": "x"})
        commit(store, {"first": None, "second": "x"})
        copy = crash(path)
    with closing(SqliteStore(copy, read_only=True)) as tables:
        mark = redo.mark_in(tables.rows(Fact))
    log = redo.paths(copy)[0]
    sound, (name, text) = log.read_bytes().rstrip(b"\0"), redo.mark_fact(mark)

    for at in range(sound.rindex(mark.salt)):
        log.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        payloads, flaw = redo.read(copy, mark)
        assert ([*payloads], "has lost 1 " in flaw) == ([2], True)
    for at, character in enumerate(text):
        with pytest.raises(ValueError, match="redo"):
            redo.mark_in([(name, text[:at] + chr(ord(character) ^ 1) + text[at + 1 :])])


def test_a_store_for_tests_takes_in_what_a_crash_left_in_the_log(daemon, crashed):
    daemon.start(open_unsynced)

    assert drain(daemon.connect().open("Q")) == TEXTS
