from ratingkit.folders import file_name, free_path


def test_a_long_download_keeps_its_last_forty_characters():
    tail = "b" * 21 + " · aged 14 or under"
    assert file_name("a" * 60 + tail) == "a" * 60 + tail
    assert file_name("a" * 61 + tail) == "a" * 59 + "…" + tail
    assert file_name("Elo: 1/2") == "Elo_ 1_2"


def test_a_stored_file_keeps_its_first_ninety_and_last_ten(tmp_path):
    assert free_path(tmp_path, "a" * 90 + "b" * 30 + "123456.zip").name == "a" * 90 + "123456.zip"
