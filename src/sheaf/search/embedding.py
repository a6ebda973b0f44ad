"""A sentence embedding model in ONNX, from the Hugging Face hub or a folder."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from sheaf.documents.characters import is_wide
from sheaf.errors import Language, SheafError
from sheaf.search.vectors import Vector
from sheaf.storage.places import expanded, home

DEFAULT_MODELS: dict[Language, str] = {
    "en": "Xenova/all-MiniLM-L6-v2",
    "zh": "Xenova/bge-small-zh-v1.5",
}
MOST_TOKENS = 256
# A model that has no token for this share of a text's pieces cannot read its language.
MOST_UNKNOWN = 0.2

_WEIGHTS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
)
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
# A model may have tokens for a language that it never learnt. To be used for one, it must pair
# most of these synonyms, which share no characters or words.
_SYNONYMS: dict[Language, str] = {
    "en": "salary=wages doctor=physician car=automobile buy=purchase weather=rain child=kid"
    " lawyer=attorney house=dwelling",
    "zh": "工资=薪水 医生=大夫 电脑=计算机 高兴=快乐 天气=下雨 孩子=儿童 律师=打官司 土豆=马铃薯",
}
LEAST_PAIRED = 5

Progress = Callable[[int, int], None]  # Done, and in all.


def folder_of(model: str) -> Path:
    return Path(model) if Path(model).is_absolute() else home() / "models" / model


def is_here(model: str) -> bool:
    folder = folder_of(model)
    return (folder / _TOKENIZER).is_file() and any((folder / name).is_file() for name in _WEIGHTS)


def fetch(model: str, progress: Progress) -> str:
    """Download it unless it is here. Gives the name to remember it by."""
    if (path := expanded(model)).is_dir():
        model = str(path.resolve())
    elif not _HUB_NAME.fullmatch(model):
        raise unusable(model, "no such folder")
    elif not is_here(model):
        try:
            _download(model, progress)
        except Exception as error:  # The hub's client lets its HTTP library's errors through.
            raise SheafError(
                "search.no_download",
                f"{model} could not be downloaded ({type(error).__name__}). Check its name and the"
                " connection, or name a folder that holds the model. Keyword search still works.",
                f"无法下载 {model}（{type(error).__name__}）。请检查名称和网络，"
                "或指定存放该模型的文件夹。关键词搜索仍可使用。",
            ) from error
    if not is_here(model):
        raise unusable(model, "files are missing")
    return model


def _download(model: str, progress: Progress) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils.tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: int = 1) -> None:
            self.n += n
            progress(self.n, self.total or 0)

    def get(name: str) -> None:
        hf_hub_download(model, name, local_dir=folder_of(model), tqdm_class=Reporter)

    get(_TOKENIZER)
    with suppress(EntryNotFoundError):
        get(_POOLING)
    for name in _WEIGHTS[:-1]:  # Last, so that an interrupted download is not taken for whole.
        with suppress(EntryNotFoundError):
            return get(name)
    return get(_WEIGHTS[-1])


class Embedder:
    """It uses one thread, to leave the others to runs."""

    def __init__(self, model: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.model, folder = model, folder_of(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        name = folder.name.lower()
        self._languages: dict[Language, bool] = {}
        self._prefixes = ("query: ", "passage: ") if "e5-" in name else ("", "")
        try:
            weights = next(folder / each for each in _WEIGHTS if (folder / each).is_file())
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(folder / _TOKENIZER)
            tokenizer.padding, tokenizer.truncation = None, Truncation(MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._takes_first = "bge-" in name
            if (folder / _POOLING).is_file():
                pooling = json.loads((folder / _POOLING).read_bytes())
                self._takes_first = bool(pooling.get("pooling_mode_cls_token"))
            self._inputs = [each.name for each in self._session.get_inputs()]
            self._unknown = self._pieces("\U0001d11e")[-1:]  # No vocabulary has a treble clef.
            self.passage("A trial.")
        except Exception as error:  # Neither library has a root for its errors.
            raise unusable(model, type(error).__name__) from error

    def understands(self, query: str) -> bool:
        language: Language = "zh" if any(is_wide(c) and c.isalpha() for c in query) else "en"
        if language not in self._languages:
            pairs = [pair.split("=") for pair in _SYNONYMS[language].split()]
            left, right = (np.array([self.query(pair[side]) for pair in pairs]) for side in (0, 1))
            paired = (left @ right.T).argmax(axis=1) == np.arange(len(pairs))
            self._languages[language] = bool(paired.sum() >= LEAST_PAIRED)
        return self._languages[language] and self._knows(query)

    def query(self, text: str) -> Vector:
        return self._embed(self._prefixes[0] + text)

    def passage(self, text: str) -> Vector:
        return self._embed(self._prefixes[1] + text)

    def _pieces(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _knows(self, text: str) -> bool:
        pieces = self._pieces(text)
        return sum(piece in self._unknown for piece in pieces) < MOST_UNKNOWN * len(pieces)

    def _embed(self, text: str) -> Vector:
        """One text at a time: a quantised model's result depends on what else is in its batch."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        feed = {name: given.get(name, np.zeros_like(ids)) for name in self._inputs}
        states = self._session.run(None, feed)[0][0]
        if states.ndim == 2:
            states = states[0] if self._takes_first else states.mean(axis=0)
        vector: Vector = (states / (np.linalg.norm(states) or 1)).astype(np.float32)
        return vector


def unusable(model: str, detail: str) -> SheafError:
    return SheafError(
        "search.bad_model",
        f"{model} is not a usable embedding model ({detail}). Give OWNER/NAME on the Hugging Face"
        " hub, or a folder, with tokenizer.json and model.onnx in it.",
        f"{model} 不是可用的向量模型（{detail}）。请提供 Hugging Face 上的“作者/名称”，"
        "或含有 tokenizer.json 和 model.onnx 的文件夹。",
    )
