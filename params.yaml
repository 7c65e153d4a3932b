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
    language: en
    relations: []
    skip_relations: []
    min_weight: null
    seeds: []
    hops: 1

variants: [baseline, full]
seeds: [0]
single_seed: [backbone]

features:
  vision: google/siglip2-base-patch16-224
  text: sentence-transformers/all-MiniLM-L6-v2
  backbone: null
  precision: auto
  crops: false
  concepts: 2000
  prompt: a photo of {}.

model:
  width: 64
  dropout: 0.2

training:
  epochs: 12
  batch_size: 32
  learning_rate: 0.003

generation:
  epochs: 1
