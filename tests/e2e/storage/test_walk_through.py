"""The commands in docs/retention.md, pasted into a shell."""

from harness.walkthrough import paste


def test_ten_times_the_allowance_is_offloaded_and_replayed(new_server, bucket, tmp_path):
    server = new_server(env=bucket.env()).start()
    paste("retention.md", tmp_path, server.url)
    [stats] = server.client().topic("history").stats()
    assert stats["oldest_offset"] == 0 and stats["size_bytes"] <= 256 * 1024
    assert sum(bucket.sizes().values()) >= 10 * 256 * 1024
    assert len((tmp_path / "replayed").read_text().splitlines()) == 3000
