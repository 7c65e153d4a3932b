"""AKGP: does this knowledge graph make our vision-language model better, by how much, and why?"""
