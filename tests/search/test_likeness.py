import pytest

from tests.pages import pdf
from tests.search.test_meaning import model  # noqa: F401


@pytest.mark.model
def test_the_embedding_model_finds_a_label_that_the_vocabulary_lacks(workspace, model):  # noqa: F811
    page = [(50, 60, "Kennel: Alpha quill"), (50, 80, "Puppy: Bravo lantern")]
    [file] = workspace.documents.put("a.pdf", pdf(page))
    template = {"fields": [{"name": "dog", "desc": "The kind of dog"}]}
    assert workspace.templates.preview(template, file.id).fields["dog"].data != "Bravo lantern"
    workspace.index.meaning_on(model)
    assert workspace.templates.preview(template, file.id).fields["dog"].data == "Bravo lantern"
