import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ppocr6.errors import ModelError
from ppocr6.weights.languages import LANGUAGES
from ppocr6.weights.model import DetectorConfig, Model, RecognizerConfig, read_config
from tests.weights.networks import detector_settings, dump, recognizer_settings, write_network

AWKWARD = " \u3000\xa0\x85\u2028\ufeff~1'\"#-:\\ny🛁"


def model(folder, settings):
    return Model("name", "label", write_network(folder, settings) / "inference.onnx")


def test_a_detectors_settings(tmp_path):
    detector = model(tmp_path, detector_settings())
    assert detector.config() == DetectorConfig((0.4, 0.5, 0.6), (0.1, 0.2, 0.3), 0.2, 0.45, 1.4)
    with pytest.raises(ModelError, match="a detector where a recogniser should be"):
        detector.recognizer_config()


@pytest.mark.parametrize("stretch", [0.8, None])
def test_an_exported_recognisers_settings(tmp_path, stretch):
    ours = {"ppocr6": {"format_version": 1, "tier": "tiny", "stretch": stretch}}
    config = model(tmp_path, recognizer_settings("ab", 32) | ours).config()
    assert config == RecognizerConfig(("a", "b"), 32, stretch, right_to_left=False)


def test_an_arabic_dictionary_is_right_to_left(tmp_path):
    assert model(tmp_path, recognizer_settings("aاب")).config().right_to_left


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    characters=st.text(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), min_size=1),
    style=st.fixed_dictionaries(
        dict.fromkeys(["allow_unicode", "sort_keys", "default_flow_style"], st.booleans())
    ),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_any_dictionary_comes_back_as_written(tmp_path_factory, characters, style, newline):
    path = tmp_path_factory.getbasetemp() / "dictionary.yml"
    text = yaml.safe_dump(recognizer_settings(characters), **style)
    path.write_text(text, "utf-8", newline=newline)
    written = yaml.safe_load(text)["PostProcess"]["character_dict"]
    assert read_config(path).characters == tuple(written)


def test_a_newer_format_is_refused_even_if_nothing_else_is_familiar(tmp_path):
    with pytest.raises(ModelError, match=r"format version 2.*upgrade ppocr6"):
        model(tmp_path, {"ppocr6": {"format_version": 2}}).config()


@pytest.mark.parametrize(
    "content",
    [b"", b"\xff\x00", b"a: [", b"<html>", b"PostProcess: {}", dump(detector_settings())[:-40]],
)
def test_a_damaged_file_is_named_in_one_line(tmp_path, content):
    (path := tmp_path / "inference.yml").write_bytes(content)
    with pytest.raises(ModelError, match=r"^[^\n]*inference\.yml[^\n]*$"):
        read_config(path)


def test_the_official_dictionaries_spell_what_the_manual_says(models_folder):
    def unspellable(tier):
        path = models_folder / f"PP-OCRv6_{tier}_rec_onnx" / "inference.yml"
        characters = set(read_config(path).characters)
        assert "\u3000" in characters
        return {
            language.name
            for language in LANGUAGES.values()
            if not (language.recognizer or language.is_builtin_only)
            and not characters >= set(language.letters)
        }

    assert unspellable("small") == set()
    assert unspellable("tiny") == {"Azerbaijani", "Chinese-Traditional", "Japanese", "Romanian"}
