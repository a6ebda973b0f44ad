"""RapidOCR's three networks, run directly from the files in its wheel.

Its Python pipeline is not imported: ours feeds the same networks far fewer pixels.
"""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from sheaf.errors import SheafError

Pixels: TypeAlias = NDArray[Any]
Network = Literal["det", "rec", "cls"]

cv2.setNumThreads(0)  # A worker has one core: pages, not pixels, are what is shared out.


@cache
def _session(network: Network) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    package = find_spec("rapidocr")
    folders = package.submodule_search_locations or [] if package else []
    files = [file for each in folders for file in Path(each, "models").glob(f"*_{network}_*.onnx")]
    if not files:
        raise SheafError(
            "ocr.missing",
            "The models that read scans are missing. Install Sheaf again.",
            "缺少识别扫描件所需的模型。请重新安装 Sheaf。",
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # Every input has another shape.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(min(files), options, providers=["CPUExecutionProvider"])


def run(network: Network, grey: Pixels) -> Pixels:
    """The network's output for one image."""
    scaled = grey.astype(np.float32) / 127.5 - 1
    batch = np.ascontiguousarray(np.broadcast_to(scaled, (1, 3, *grey.shape)))
    output: Pixels = _session(network).run(None, {"x": batch})[0][0]
    return output


@cache
def alphabet() -> list[str]:
    """By class: nothing, the characters, and a space."""
    characters: str = _session("rec").get_modelmeta().custom_metadata_map["character"]
    return ["", *characters.removesuffix("\n").split("\n"), " "]
