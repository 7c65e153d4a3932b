# The whole experiment. Edit it and run `dvc repro`, or try one change with
#   dvc exp run -S training.learning_rate=0.001
# Under a dataset, `override` changes variants, seeds or settings for that dataset alone.

datasets:
  demo:
    benchmark: demo
    split: answer
    allow_missing_images: false

graphs:
  demo:
    sources: [demo]
    columns: {}
    language: en
    relations: []
    skip_relations: []
    min_weight: null
    seeds: []
    hops: 1

variants: [baseline, lookup, no-graph, full]
seeds: [0]
single_seed: [backbone]
backbones: []
plugins: {}

features:
  vision: google/siglip2-base-patch16-224
  text: sentence-transformers/all-MiniLM-L6-v2
  backbone: null
  reranker: null
  precision: auto
  crops: false
  concepts: 256
  exact_entities: 200000
  prompt: '{} flag emoji'

model:
  width: 128
  knowledge_width: 32
  graph_layers: 1
  pool: 96
  dropout: 0.3
  temperature: 0.1

training:
  pretrain_epochs: 2
  pretrain_examples: 1500
  epochs: 6
  batch_size: 32
  learning_rate: 0.003
  wide_rate: 0.02
  classifier_rate: 1.0
  weight_decay: 0.1
  alignment_weight: 0.5
  task_weight: 1.0
  backbone_saw_rows: false

generation:
  epochs: 1
  batch_size: 8
  learning_rate: 0.0005
  layers: 8
  rank: 16
  knowledge_tokens: 32
  distraction: 0.25
  processes: 1

prompting:
  template: |-
    The picture shows {entity}.
    {facts}
    {question}
  facts: 3
