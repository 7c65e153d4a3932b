"""Writes facts in each graph format, and builds snapshots from files."""

import csv
import io
import json
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image

from akgp.columns import parse_columns
from akgp.fixes import NO_FIXES
from akgp.knowledge.collect import collect
from akgp.knowledge.config import GraphConfig
from akgp.knowledge.source_file import account_text

ENTITY = "http://www.wikidata.org/entity/"
DIRECT = "http://www.wikidata.org/prop/direct/"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"


def write(path, text):
    path.write_text(text, encoding="utf-8", newline="")
    return path


def build(folder, *sources, fixes=NO_FIXES, **settings):
    """A snapshot without the validation, whose import takes seconds."""
    return collect(GraphConfig(sources=sources, **settings), fixes).write(Path(tempfile.mkdtemp(dir=folder)))


def build_files(folder, files, *, column=(), **settings):
    """A snapshot of a folder of these files, given by name. `column` is as on the command line."""
    root = Path(tempfile.mkdtemp(dir=folder)) / "graph"
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return build(folder, root, columns=parse_columns(column), **settings)


def picture(shade):
    """A PNG's bytes, which differ with the shade."""
    data = io.BytesIO()
    Image.new("L", (2, 2), shade).save(data, "PNG")
    return data.getvalue()


def account(snapshot):
    return account_text(snapshot.manifest.sources, snapshot.manifest.left_out)


def facts_by_id(snapshot):
    return {(snapshot.ids[h], snapshot.relations[r], snapshot.ids[t]) for h, r, t in snapshot.triples}


def facts_of(snapshot):
    return {snapshot.fact(index) for index in range(len(snapshot.triples))}


def edge(relation, start, end, weight=1.0):
    about = json.dumps({"surfaceText": 'a "quoted" [[text]]', "weight": weight})
    return f"/a/[{relation}/,{start}/,{end}/]\t{relation}\t{start}\t{end}\t{about}\n"


def conceptnet(facts):
    def term(text):
        return f"/c/en/{text.replace(' ', '_')}"

    return "".join(edge(f"/r/{r.title().replace(' ', '')}", f"{term(h)}/n", term(t)) for h, r, t in facts)


def fvqa(facts):
    entries = [{"e1_label": h, "r": r, "e2_label": t, "surface": f"[[{h}]] {r} [[{t}]]"} for h, r, t in facts]
    return json.dumps(dict(enumerate(entries)), indent=1)


def numbered(facts):
    """The facts by Wikidata ids, and each id's label."""
    nodes = {node: f"Q{i}" for i, node in enumerate({n: 0 for h, _, t in facts for n in (h, t)}, start=1)}
    relations = {r: f"P{i}" for i, r in enumerate({r: 0 for _, r, _ in facts}, start=1)}
    labels = {key: label for ids in (nodes, relations) for label, key in ids.items()}
    return [(nodes[h], relations[r], nodes[t]) for h, r, t in facts], labels


def claim(value, kind="wikibase-entityid", rank="normal"):
    if kind == "wikibase-entityid":
        value = {"entity-type": "item", "id": value}
    return {"rank": rank, "mainsnak": {"snaktype": "value", "datavalue": {"type": kind, "value": value}}}


def entity(key, claims=(), **labels):
    terms = {language: {"language": language, "value": text} for language, text in labels.items()}
    return {"type": "item", "id": key, "labels": terms, "descriptions": [], "claims": claims}


def json_dump(entities):
    return "[\n" + ",\n".join(map(json.dumps, entities)) + "\n]\n"


def wikidata_json(facts):
    triples, labels = numbered(facts)
    claims = {key: {} for key in labels}
    for head, relation, tail in triples:
        claims[head].setdefault(relation, []).append(claim(tail))
    return json_dump(entity(key, claims[key], en=label, fr="autre") for key, label in labels.items())


def wikidata_truthy(facts):
    triples, labels = numbered(facts)
    lines = [f"<{ENTITY}{h}> <{DIRECT}{r}> <{ENTITY}{t}> .\n" for h, r, t in triples]
    for key, label in labels.items():
        lines.append(f"<{ENTITY}{key}> <{LABEL}> {json.dumps(label)}@en .\n")
        lines.append(f'<{ENTITY}{key}> <{LABEL}> "autre"@fr .\n')
    return "".join(lines)


def spreadsheet(facts):
    text = io.StringIO()
    csv.writer(text).writerows([("head", "relation", "tail"), *facts])
    return text.getvalue()


def json_lines(facts):
    return "".join(json.dumps({"subject": h, "predicate": r, "object": t}) + "\n" for h, r, t in facts)


def turtle(facts):
    triples, labels = numbered(facts)
    lines = [f":{h} :{r} :{t} .\n" for h, r, t in triples]
    lines += [f":{key} <{LABEL}> {json.dumps(label)}@en .\n" for key, label in labels.items()]
    return "@prefix : <http://example.org/> .\n" + "".join(lines)


def sparql_json(facts):
    rows = [
        {name: {"type": "literal", "value": cell} for name, cell in zip("spo", fact, strict=True)}
        for fact in facts
    ]
    return json.dumps({"head": {"vars": list("spo")}, "results": {"bindings": rows}})


def neo4j_json(facts):
    def node(name):
        return {"id": f"n{name.encode().hex()}", "labels": [], "properties": {"name": name}}

    edges = ({"type": "relationship", "label": r, "start": node(h), "end": node(t)} for h, r, t in facts)
    return "".join(json.dumps(edge) + "\n" for edge in edges)


def graphml(facts):
    graph = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    ElementTree.SubElement(graph, "key", {"id": "d0", "attr.name": "label"})
    triples, labels = numbered(facts)
    nodes = [("node", {"id": key}, label) for key, label in labels.items() if key.startswith("Q")]
    edges = [("edge", {"source": h, "target": t}, labels[r]) for h, r, t in triples]
    inner = ElementTree.SubElement(graph, "graph", edgedefault="undirected")
    for tag, ends, label in (*nodes, *edges):
        ElementTree.SubElement(ElementTree.SubElement(inner, tag, ends), "data", key="d0").text = label
    return ElementTree.tostring(graph, encoding="unicode")


def passages(facts):
    return "".join(f"{head}: {text}\n\n" for head, _, text in facts)
