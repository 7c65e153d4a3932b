"""The case of retrieval runs. No time is checked here."""

from perf import retrieve


def test_retrieval_agrees_with_faiss_on_a_small_graph():
    rows = retrieve.measure(smoke=True)
    assert rows[0].ratio and rows[0].note.startswith("100% of faiss's")
    assert len(rows) == 8 and all(row.ours > 0 for row in rows)
