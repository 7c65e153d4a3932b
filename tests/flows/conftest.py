from tests.pipeline.project import created, project, reproduced  # noqa: F401
