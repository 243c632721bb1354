import pytest
from gating import project, tree_of  # noqa: F401 - a fixture


@pytest.fixture
def tree(project):  # noqa: F811 - pytest passes the fixture by its name
    return lambda files: tree_of(project, files)
