import pytest

from tests.knowledge.sources import build_files, facts_of

EDGE = '<edge source="{}" target="{}">{}</edge>'
SHAPE = '<data key="{}"><y:Shape><y:Fill color="#fff"/><y:Label>{}</y:Label></y:Shape></data>'
LAYOUTS = {
    "names for ids": (
        '<key id="d0" for="edge" attr.name="relation"><default>eats</default></key>',
        '<node id="eel"/><node id="heron"/>' + EDGE.format("heron", "eel", ""),
    ),
    "yEd": (
        '<key id="n" for="node" yfiles.type="nodegraphics"/>'
        '<key id="e" for="edge" yfiles.type="edgegraphics"/>',
        "".join(
            f'<node id="n{i}">{SHAPE.format("n", name)}</node>' for i, name in enumerate(["heron", "eel"])
        )
        + EDGE.format("n0", "n1", SHAPE.format("e", "eats")),
    ),
    "Gephi": (
        "".join(f'<key id="{name}" attr.name="{name}"/>' for name in ("label", *"xrgb")),
        '<node id="1"><data key="label">heron</data><data key="x">3.5</data><data key="r">9</data></node>'
        '<node id="2"><data key="label">eel</data></node>'
        + EDGE.format(1, 2, '<data key="label">eats</data>'),
    ),
    "Neo4j": (
        "",
        '<node id="n0"><data key="labels">:Bird</data><data key="name">heron</data></node>'
        '<node id="n1"><data key="name">eel</data></node>'
        + EDGE.format("n0", "n1", '<data key="label">EATS</data>'),
    ),
}


@pytest.mark.parametrize(("keys", "body"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_tool_s_file_gives_its_edges_as_they_are_written(tmp_path, keys, body):
    text = f'<graphml xmlns:y="urn:y">{keys}<graph edgedefault="undirected">{body}</graph></graphml>'
    assert facts_of(build_files(tmp_path, {"birds.graphml": text})) == {("heron", "eats", "eel")}
