import shutil

import numpy as np
import pytest
from platformdirs import user_cache_path

import sheaf
from sheaf import SheafError
from sheaf.search.chunks import Chunk
from sheaf.search.embedding import DEFAULT_MODELS, fetch, folder_of
from sheaf.storage.places import home
from tests.search.test_keywords import NOTES, found, note
from tests.support import missing

PETS = "Are pets allowed?"


@pytest.fixture
def model(monkeypatch):
    """MiniLM's folder, downloaded once into the user's cache."""
    with monkeypatch.context() as patch:
        patch.setenv("SHEAF_HOME", str(user_cache_path("sheaf-tests")))
        try:
            return str(folder_of(fetch(DEFAULT_MODELS["en"], lambda done, total: None)))
        except SheafError as error:
            missing(str(error))


@pytest.fixture
def notes(workspace):
    texts = NOTES | {"animals": "The tenant shall not keep dogs or cats on the premises."}
    return {name: note(workspace, name, text) for name, text in texts.items()}


@pytest.mark.model
def test_meaning_finds_other_words_and_says_so(workspace, notes, model):
    assert found(workspace, PETS) == []
    assert not (home() / "models").exists()
    workspace.index.meaning_on(model)
    results = workspace.index.search(PETS)
    assert (results.mode, results.hits[0].file, results.hits[0].mode) == (
        "hybrid",
        "animals.md",
        "meaning",
    )
    assert found(workspace, "INV-2026-0043")[0] == "other"
    assert workspace.index.search(PETS, files=[notes["tax"].id]).hits == []
    workspace.documents.delete([notes["animals"].id])
    assert "animals" not in found(workspace, PETS)
    workspace.index.meaning_off()
    assert (workspace.index.status().embedded, workspace.index.search(PETS).mode) == (0, "keywords")


@pytest.mark.model
def test_a_model_that_does_not_know_the_language_is_left_out(workspace, notes, model):
    workspace.index.meaning_on(model)
    for query in ("违约金", "合同"):
        results = workspace.index.search(query)
        assert (results.mode, results.notes[0].code) == ("keywords", "search.other_language")


@pytest.mark.model
def test_another_model_embeds_afresh_and_a_lost_one_leaves_keywords(
    workspace, notes, model, tmp_path
):

    workspace.index.meaning_on(model)
    workspace.index.update()
    workspace.index.meaning_on(str(shutil.copytree(model, tmp_path / "copy")))
    assert workspace.index.status().embedded == 0
    workspace.index.update()
    assert workspace.index.status().embedded == len(notes)
    shutil.rmtree(tmp_path / "copy")
    with sheaf.Workspace(workspace.folder) as again:
        results = again.index.search("dogs")
    assert (len(results.hits), results.notes[0].code) == (1, "search.model_gone")


def test_a_folder_that_is_no_model_changes_nothing(workspace, tmp_path):
    for name in ("tokenizer.json", "model.onnx"):
        with pytest.raises(SheafError, match="not a usable embedding model"):
            workspace.index.meaning_on(str(tmp_path))
        (tmp_path / name).write_text("{}")
    with pytest.raises(SheafError, match="not a usable embedding model"):
        workspace.index.meaning_on(str(tmp_path))
    assert workspace.index.status().model is None


def test_signs_keep_the_nearest_among_many_vectors(workspace):
    index, random = workspace.services.search, np.random.default_rng(1)
    vectors = random.standard_normal((4000, 384), np.float32)
    index.passages.insert([(("hash", 1, 0), [Chunk(1, 0, 1, None, "", "text")] * len(vectors))])
    index.vectors.put(range(1, len(vectors) + 1), list(vectors))
    for row in range(0, 4000, 200):
        query = vectors[row] + 2 * random.standard_normal(384, np.float32)
        assert index.vectors.nearest(query, 1, "same")[0][0] == row + 1
