# `dvc repro` runs these stages. Everything that you may want to change is in params.yaml.
stages:
  inputs:
    desc: Check params.yaml, and fingerprint the raw files and the installed code.
    cmd: sh stage.sh inputs
    always_changed: true
    outs:
      - outputs/inputs: {persist: true}

  dataset:
    foreach: ${datasets}
    do:
      desc: Read and validate a benchmark.
      cmd: sh stage.sh dataset ${key}
      deps:
        - outputs/inputs/dataset-${key}.json
      outs:
        - outputs/data/datasets/${key}
        - outputs/validation/dataset-${key}.html

  snapshot:
    foreach: ${graphs}
    do:
      desc: Read, merge and validate a knowledge graph.
      cmd: sh stage.sh snapshot ${key}
      deps:
        - outputs/inputs/snapshot-${key}.json
      outs:
        - outputs/data/snapshots/${key}
        - outputs/validation/snapshot-${key}.html

  experiment:
    desc: A Prefect flow encodes, trains, predicts and scores whichever runs are missing.
    cmd: sh stage.sh experiment
    deps:
      - outputs/data
      - outputs/inputs/experiment.json
    params:
      - params.yaml:
    outs:
      - outputs/runs
    metrics:
      - outputs/metrics.json
    plots:
      - outputs/plots/scores: {template: bar_horizontal, x: score, y: system}
      - outputs/plots/curves: {x: step, y: loss}

  results:
    desc: Bring SQL up to date, version the imported, scheduled and earlier runs, and print the table.
    cmd: sh stage.sh results
    always_changed: true
    deps:
      - outputs/runs
    outs:
      - outputs/archive: {persist: true}
