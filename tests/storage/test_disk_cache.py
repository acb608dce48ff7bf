import os
import time

from docmt_tf.storage.disk_cache import Cache, Kept


def test_a_cache_is_private_and_forgets_what_lay_unused_for_long(tmp_path):
    cache = Cache(tmp_path / "cache")
    for name in ("unused", "used"):
        cache.write(name, b"text")
        os.utime(tmp_path / "cache" / name, (time.time() - 31 * 24 * 3600,) * 2)
    cache.read("used")
    cache.evict(most_days=30)
    assert (cache.read("unused"), cache.read("used")) == (None, b"text")
    assert (tmp_path / "cache").stat().st_mode & 0o777 == 0o700


def test_a_kept_result_counts_only_undamaged_and_for_its_own_inputs(tmp_path):
    path = tmp_path / "focus"
    Kept(path, "corpus", 1).write([7])
    assert (Kept(path, "corpus", 1).read(), Kept(path, "corpus", 2).read()) == ([7], None)
    path.write_bytes(path.read_bytes().replace(b"[7]", b"[8]"))
    assert Kept(path, "corpus", 1).read() is None
