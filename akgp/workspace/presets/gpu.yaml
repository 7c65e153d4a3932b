# For the full benchmarks on a GPU. These settings are a starting point: they have not been measured.
all:
  features:
    backbone: HuggingFaceTB/SmolVLM-500M-Instruct
    crops: true
    concepts: 20000
  model: {width: 256, knowledge_width: 64, pool: 192}
  training: {batch_size: 64, wide_rate: 0.2}
  generation: {layers: 32}
  variants:
    [backbone, prompted, baseline, lookup, krisp, gkn, paper, head, facts, encoder, retrieval, alignment, adaptor, full,
     no-encoder, no-retrieval, no-alignment, no-adaptor, no-pretraining, no-reading, no-memory, no-backbone, no-graph,
     no-image, shuffled-graph, oracle, generative, generative-no-graph]
  seeds: [0, 1, 2]
okvqa:
  features: {reranker: HuggingFaceTB/SmolLM2-1.7B-Instruct}
  training: {backbone_saw_rows: true}
snli-ve: &statements
  model: {pool: 24}
  training: {pretrain_epochs: 0, epochs: 4, batch_size: 256, wide_rate: 0.3}
nlvr2: *statements
demo:
  features: {prompt: "{} flag emoji", concepts: 256}
  training: {wide_rate: 0.02}
none:  # with no questions, only what can be asked is worth making
  variants: [lookup, full]
  seeds: [0]
