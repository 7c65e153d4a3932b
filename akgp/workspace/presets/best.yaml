# The best settings measured on a CPU, with Tables 1 and 2.
all:
  variants:
    [baseline, krisp, gkn, paper, encoder, retrieval, alignment, full, no-graph, no-image, shuffled-graph, oracle]
  seeds: [0, 1, 2]
okvqa: &generating
  features:
    backbone: HuggingFaceTB/SmolVLM-500M-Instruct
  variants:
    [backbone, baseline, krisp, gkn, paper, encoder, retrieval, alignment, full, no-graph, no-image,
     shuffled-graph, generative, generative-no-graph]
  single_seed: [backbone, generative, generative-no-graph]
demo: *generating
