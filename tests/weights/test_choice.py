from pathlib import Path

import pytest

from ppocr6.errors import ModelError, OptionError
from ppocr6.weights import choose, locate
from ppocr6.weights.catalogue import CATALOGUE
from ppocr6.weights.choice import BUILTIN
from ppocr6.weights.languages import LANGUAGES, find_language
from ppocr6.weights.presets import PRESETS
from tests.weights.networks import (
    detector_settings,
    official_settings,
    recognizer_settings,
    write_network,
)

AUTO_DETECTORS = ["tiny", "small"]


def labels(choice):
    return [model.label for model in (*choice.detectors, *choice.recognizers)]


def downloaded(root, model):
    for repository in PRESETS[model].repositories:
        write_network(root / repository, official_settings(repository))
    return root


def test_auto_is_a_cascade_and_a_tier_is_not():
    assert labels(choose("auto")) == [*AUTO_DETECTORS, "tiny", "small"]
    assert choose("medium").names == ("PP-OCRv6_medium_det", "PP-OCRv6_medium_rec")


@pytest.mark.parametrize(
    ("model", "lang", "is_first"),
    [("auto", None, True), ("auto", "de", True), ("auto", "ja", False), ("tiny", None, False)],
)
def test_the_builtin_recogniser_leads_a_cascade_that_it_can_spell_for(model, lang, is_first):
    assert ("builtin_rec" in choose(model, lang).names) == is_first


def test_builtin_asks_no_hub(hub):
    assert labels(choose("builtin", "fr")) == ["builtin", "builtin"]
    assert hub.requests == []


def test_auto_falls_back_with_one_warning_after_one_request(hub, caplog):
    hub.status = 403
    assert labels(choose("auto")) == ["builtin", "builtin"]
    (warning,) = (record.getMessage() for record in caplog.records if record.name == "ppocr6")
    assert all(part in warning for part in ("HTTP 403", "built-in", "scripts", "ppocr6 download"))
    assert len(hub.requests) == 1


def test_auto_prefers_a_cached_tier_to_the_builtin_model(hub, caplog):
    tiny = choose("tiny")
    hub.status = 403
    assert choose("auto").names == tiny.names
    assert "tiny model" in caplog.text


@pytest.mark.parametrize(
    ("model", "lang", "fallback"),
    [("tiny", None, True), ("auto", "ru", True), ("auto", None, False)],
)
def test_a_named_model_or_a_language_that_no_fallback_spells_is_an_error(
    hub, model, lang, fallback
):
    hub.status = 403
    with pytest.raises(ModelError, match="HTTP 403"):
        choose(model, lang, fallback=fallback)


@pytest.mark.parametrize("lang", ["en", "de", "eng+fra"])
def test_a_language_that_the_fallback_spells_allows_it(hub, lang):
    hub.status = 403
    choice = choose("auto", lang)
    assert labels(choice) == ["builtin", "builtin"]
    assert "built-in model" in choice.warnings[0]


def test_the_fallback_is_what_is_at_hand_and_spells_the_language(hub, caplog):
    locate("eslav_PP-OCRv5_mobile_rec_onnx")
    hub.status = 403
    assert labels(choose("auto", "ru")) == ["builtin", "eslav"]
    hub.status = 200
    choose("tiny")
    hub.status = 403
    assert labels(choose("auto", "ru")) == ["tiny", "eslav"]
    assert labels(choose("auto", "de")) == ["tiny", "tiny"]
    caplog.clear()
    with pytest.raises(ModelError, match="HTTP 403"):
        choose("auto", "ja")
    assert "using" not in caplog.text


def test_the_folder_in_the_environment_is_the_only_source(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("PPOCR6_MODELS", str(downloaded(tmp_path / "models", "tiny")))
    assert labels(choose("tiny")) == ["tiny", "tiny"]
    with pytest.raises(ModelError, match=r"lacks PP-OCRv6_medium_det_onnx.*ppocr6 download"):
        choose("medium")
    assert hub.requests == []


def test_a_mistyped_folder_in_the_environment_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("PPOCR6_MODELS", str(tmp_path / "typo"))
    with pytest.raises(ModelError, match=r"PPOCR6_MODELS.*typo"):
        choose("auto")


def test_a_downloaded_folder_gives_the_best_model_in_it(tmp_path):
    root = tmp_path / "models"
    assert labels(choose(downloaded(root, "tiny"))) == ["tiny", "tiny"]
    assert labels(choose(downloaded(root, "medium"))) == ["medium", "medium"]
    assert labels(choose(downloaded(root, "auto"))) == [*AUTO_DETECTORS, "tiny", "small"]


def test_a_downloaded_folder_without_the_language_says_so(hub, tmp_path):
    with pytest.raises(ModelError, match="lacks korean_PP-OCRv5"):
        choose(downloaded(tmp_path / "models", "tiny"), "ko")
    assert hub.requests == []


def test_an_exported_folder_takes_the_default_for_a_missing_half(hub, tmp_path):
    folder = tmp_path / "receipts"
    write_network(folder / "rec", recognizer_settings())
    assert labels(choose(str(folder))) == [*AUTO_DETECTORS, "receipts"]
    assert not any("_rec_" in path for _, path in hub.requests)
    write_network(folder / "det", detector_settings())
    assert choose(folder).names == ("receipts_det", "receipts_rec")


def test_the_default_half_may_fall_back(hub, tmp_path, caplog):
    hub.status = 403
    folder = write_network(tmp_path / "receipts" / "rec", recognizer_settings()).parent
    assert labels(choose(folder)) == ["builtin", "receipts"]
    assert "built-in detector" in caplog.text
    with pytest.raises(ModelError):
        choose(folder, fallback=False)


def test_one_network_is_known_by_its_settings(tmp_path, monkeypatch):
    assert labels(choose(write_network(tmp_path / "a", detector_settings())))[:2] == ["a", "tiny"]
    monkeypatch.chdir(write_network(tmp_path / "b", recognizer_settings()))
    assert labels(choose(".")) == [*AUTO_DETECTORS, "b"]


def test_a_path_is_a_folder_even_if_a_tier_has_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(write_network(tmp_path / "tiny", recognizer_settings()).parent)
    assert choose(Path("tiny")).recognizers[0].onnx == tmp_path / "tiny" / "inference.onnx"
    assert choose("tiny").recognizers[0].name == "PP-OCRv6_tiny_rec"


def test_what_is_no_model_is_refused_with_its_cause(tmp_path):
    folder = write_network(tmp_path / "mine" / "rec", recognizer_settings())
    for name in "smal", "":
        with pytest.raises(OptionError, match="auto, tiny, small, medium, builtin or a folder"):
            choose(name)
    with pytest.raises(OptionError, match="not the file"):
        choose(folder / "inference.onnx")
    with pytest.raises(ModelError, match="holds no model"):
        choose(tmp_path)
    (folder / "inference.yml").unlink()
    with pytest.raises(ModelError, match=r"lacks inference\.yml"):
        choose(folder.parent)


@pytest.mark.parametrize(
    ("lang", "readers"),
    [
        ("en", ["tiny", "small"]),
        ("de_DE.UTF-8", ["tiny", "small"]),
        ("eng+fra+deu", ["tiny", "small"]),
        ("Japanese", ["small"]),
        ("ro", ["small"]),
        ("ru", ["eslav"]),
        ("eng+rus", ["eslav"]),
        ("cyrillic", ["cyrillic"]),
        ("korean", ["korean"]),
        ("greek", ["el"]),
        ("fa-IR", ["arabic"]),
    ],
)
def test_a_language_gets_the_readers_that_can_spell_it(lang, readers):
    assert labels(choose("auto", lang)) == [*AUTO_DETECTORS, *readers]


@pytest.mark.parametrize(
    ("model", "lang", "cause"),
    [
        ("tiny", "ja", "tiny cannot spell Japanese"),
        ("builtin", "ko", "builtin cannot spell Korean"),
        ("auto", "he", "no model is known for the language 'he'"),
        ("auto", "", "no model is known"),
        ("auto", "ru+ko", "need different recognisers"),
    ],
)
def test_a_language_that_cannot_be_spelt_is_refused(model, lang, cause):
    with pytest.raises(OptionError, match=cause):
        choose(model, lang)


def test_the_builtin_recogniser_has_vietnamese_and_stands_in_for_cyrillic(hub, monkeypatch):
    monkeypatch.setattr("ppocr6.weights.choice.BUILTIN", BUILTIN)
    assert labels(choose("auto", "vi")) == ["tiny", "small", "builtin"]
    hub.status = 403
    assert labels(choose("auto", "rus+kaz")) == ["tiny", "small", "builtin"]


def test_auto_fetches_the_recogniser_of_a_script_when_it_is_first_needed(hub):
    others = choose("auto").other_scripts
    hub.requests.clear()
    assert others.find("greek", may_download=False) is None
    assert others.find("hebrew", may_download=True) is None
    assert choose("tiny").other_scripts.find("greek", may_download=True) is None
    assert hub.requests == []
    assert others.find("greek", may_download=True).label == "el"
    assert choose("tiny").other_scripts.find("greek", may_download=False).label == "el"
    assert choose("auto", "en").other_scripts is None


def test_a_script_in_the_locale_counts():
    assert find_language("sr-Latn-RS").recognizer is None
    assert find_language("rus+kaz+eng").recognizer.startswith("cyrillic")
    assert find_language("rus+ukr").recognizer.startswith("eslav")
    assert find_language("sr-RS").recognizer.startswith("cyrillic")
    assert find_language("zh_TW").name == "Chinese-Traditional"


def test_every_recogniser_in_the_catalogue_has_a_language():
    used = {language.recognizer for language in LANGUAGES.values()} - {None}
    assert used == {name for name in CATALOGUE if "PP-OCRv5" in name}
