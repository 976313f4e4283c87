import os

import pytest

from fsr.core.cache import Entry
from fsr.core.errors import FsrError


def test_the_cache_keeps_to_its_limit_and_drops_what_was_used_longest_ago(monkeypatch, tmp_path):
    monkeypatch.setenv("FSR_CACHE", str(tmp_path))
    monkeypatch.setenv("FSR_CACHE_GB", "0.001")
    (other := tmp_path / "hand-model.zip").write_bytes(b"weights")
    entries = [Entry("features", str(number)) for number in range(100)]
    for number, entry in enumerate(entries):
        assert entry.write(bytes(30_000))
        os.utime(entry.path, (number, number))
        assert entries[0].read()
        assert sum(one.path.stat().st_size for one in entries if one.path.exists()) <= 1e6
    kept = [number for number, entry in enumerate(entries) if entry.path.exists()]
    assert kept == [0, *range(kept[1], 100)]
    assert len(kept) > 25
    assert other.exists()


def test_a_limit_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("FSR_CACHE_GB", "2 GB")
    with pytest.raises(FsrError, match="FSR_CACHE_GB is '2 GB'"):
        Entry("features", "any").write(b"content")
