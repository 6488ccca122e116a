from gate.masking import MASK, Masker
from gate.records.finding import Finding


def test_keys_are_masked_and_ordinary_words_are_not():
    masker = Masker(
        {"OPENAI_API_KEY": "sk-12345678", "DB_PASSWORD": "password", "SORT_KEY": "created_at"}
    )
    assert masker.mask("sk-12345678 password created_at") == f"{MASK} password created_at"


def test_a_record_keeps_its_shape_whatever_the_secret_holds():
    secret = 'a"b\\c-12345'
    finding = Finding(kind="crash", level="inconclusive", message=f"Saw {secret}.")
    assert Masker({"X_TOKEN": secret}).mask_record(finding).message == f"Saw {MASK}."
