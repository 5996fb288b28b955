import pytest

from icdbench.text.cues import find_scopes, sentences
from icdbench.text.english import may_be_english
from icdbench.text.language import language_of


@pytest.mark.parametrize(
    "text",
    [
        "No son dolorosas",
        "NO SON DOLOROSAS",
        "No fiebre.",
        "No fumador.",
        "No edemas.",
        "No alergias conocidas",
        "No adenopatias",
        "No HTA, no DM.",
        "No hay derrame pleural.",
        "Los bordes son irregulares.",
        "Abdomen blando, no doloroso",
        "No refiere tos ni disnea.",
        "Diabetes: no. Hipertensión: sí.",
        "No se observan metástasis en el TAC.",
        "No ingresos previos",
        "Elle est venue avec son fils pour une douleur dans la poitrine.",
        "Paciente com dor no peito há dois dias, sem febre.",
    ],
)
def test_english_cues_do_not_fire_on_other_languages(text):
    assert find_scopes(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "No fever.",
        "Son has asthma",
        "Son: asthma",
        "No edema",
        "NO EDEMA",
        "No LA enlargement",
        "No LA dilation",
        "no la thrombus",
        "No de novo lesion",
        "No sciatica",
        "No candida",
        "No anorexia nervosa",
        "No café au lait spots",
        "No Ménière disease",
        "No Guillain-Barré",
        "No torsades de pointes",
        "No varices, no ascites",
        "No rales",
        "No nares discharge",
        "Dr. Peña: no fever",
        "No fever per Dr. De Los Santos",
        "68 y/o M, no CP",
        "No ETOH, no IVDA",
        "No Lyrica",
        "No paresthesias or myalgias",
        "No melena, no hematochezia",
        "No libido",
        "No otitis media",
    ],
)
def test_terse_english_keeps_its_cues(text):
    assert find_scopes(text)


def test_codiesp_in_both_languages(codiesp):
    train = codiesp / "final_dataset_v4_to_publish" / "train"
    spanish = [path.read_text("utf-8") for path in sorted((train / "text_files").iterdir())]
    english = [path.read_text("utf-8") for path in sorted((train / "text_files_en").iterdir())]
    assert (language_of(spanish), language_of(english)) == ("es", "en")
    assert not any(map(find_scopes, spanish))
    assert all(map(may_be_english, english))

    fired = set()
    for text in spanish:
        fired.update(text[a:b] for a, b in sentences(text) if find_scopes(text[a:b]))
    assert fired <= {"No diabetes.", "No hematuria."}  # which are English too
