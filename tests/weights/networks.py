"""Folders that look like networks. Choosing one never opens its ONNX file."""

import string

import yaml

LATIN = string.ascii_letters + "äöüßàâçéèêëîïôœùû"
FULL = LATIN + "ășțのはをンー"


def detector_settings():
    scaling = {"mean": [0.4, 0.5, 0.6], "std": [0.1, 0.2, 0.3]}
    return {
        "PreProcess": {"transform_ops": [{"DetResizeForTest": None}, {"NormalizeImage": scaling}]},
        "PostProcess": {"thresh": 0.2, "box_thresh": 0.45, "unclip_ratio": 1.4},
    }


def recognizer_settings(characters=LATIN, height=48):
    return {
        "PreProcess": {"transform_ops": [{"RecResizeImg": {"image_shape": [3, height, 320]}}]},
        "PostProcess": {"name": "CTCLabelDecode", "character_dict": list(characters)},
    }


def official_settings(repository):
    if "_det_" in repository:
        return detector_settings()
    return recognizer_settings(LATIN if "tiny" in repository else FULL)


def dump(settings):
    return yaml.safe_dump(settings, allow_unicode=True).encode()


def write_network(folder, settings):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "inference.onnx").write_bytes(b"network")
    (folder / "inference.yml").write_bytes(dump(settings))
    return folder
