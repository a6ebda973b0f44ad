from tests.llm.connecting import connect  # noqa: F401
