# For the full benchmarks on a GPU.
all:
  features:
    backbone: HuggingFaceTB/SmolVLM-500M-Instruct
  variants:
    [backbone, baseline, krisp, gkn, paper, encoder, retrieval, alignment, full, no-graph, no-image,
     shuffled-graph, oracle, generative, generative-no-graph]
  seeds: [0, 1, 2]
