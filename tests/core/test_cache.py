import os
from types import SimpleNamespace

from fsr.core import cache


def test_a_quick_change_is_seen_where_the_change_time_is_that_of_creation(tmp_path, monkeypatch):
    """As on Windows, with a clock so coarse that both writes get one time."""
    (file := tmp_path / "frame.bin").write_bytes(b"old")
    status = SimpleNamespace(st_size=3, st_mtime_ns=file.stat().st_mtime_ns, st_ctime_ns=0)
    monkeypatch.setattr(cache, "os", SimpleNamespace(stat=lambda _: status, environ=os.environ))
    monkeypatch.setattr(cache, "time", SimpleNamespace(time_ns=lambda: status.st_mtime_ns))
    monkeypatch.setattr(cache, "_QUICK_TO_DIGEST", 0)
    before = cache.digest_files([str(file)])
    file.write_bytes(b"new")
    assert cache.digest_files([str(file)]) != before
