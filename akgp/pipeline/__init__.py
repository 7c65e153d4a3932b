"""The stages that both `dvc repro` and the Prefect flows run."""
