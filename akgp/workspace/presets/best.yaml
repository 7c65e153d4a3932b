# The best settings measured on a CPU, by cross-validation on training data, with Tables 1 and 2.
all:
  variants:
    [backbone, baseline, lookup, krisp, gkn, paper, head, facts, encoder, retrieval, alignment, adaptor, full,
     no-encoder, no-retrieval, no-alignment, no-adaptor, no-pretraining, no-reading, no-memory, no-backbone, no-graph,
     no-image, shuffled-graph, oracle]
  seeds: [0, 1, 2]
fvqa:
  features: {backbone: &backbone HuggingFaceTB/SmolVLM-500M-Instruct}
okvqa:
  features: {backbone: *backbone, reranker: HuggingFaceTB/SmolLM2-1.7B-Instruct}
  training: {backbone_saw_rows: true}
nlvr2: &statements  # no backbone, as SmolVLM was probably trained on NLVR2
  model: {pool: 24}
  training: {pretrain_epochs: 0, epochs: 4, wide_rate: 0.3}
snli-ve:
  <<: *statements
  features: {backbone: *backbone}
demo:
  features: {prompt: "{} flag emoji", concepts: 256}
  training: {wide_rate: 0.02}
none:  # with no questions, only what can be asked is worth making
  variants: [lookup, full]
  seeds: [0]
