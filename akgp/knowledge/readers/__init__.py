"""One reader for each graph format. `akgp.knowledge.formats` lists them."""
