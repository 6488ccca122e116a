import pytest

from gate.monitor.times import parse_time

MOMENT = 1_772_719_500  # 2026-03-05 14:05:00 UTC


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-05T14:05:00Z",
        "2026-03-05t14:05:00z",
        "2026-03-05T14:05:00.000000000Z",
        "2026-03-05T22:05:00+08:00",
        "2026-03-05T09:05:00-0500",
        " 2026-03-05 14:05:00,000 ",
        "2026-03-05 14:05",
        "2026/03/05 14:05:00",
        "2026-03-05 14:05:00 UTC",
        "2026-03-05 15:05:00 +0100 CET m=+0.25",
        "20260305T140500Z",
        "20260305140500",
        "Thu, 05 Mar 2026 14:05:00 GMT",
        "Thu Mar 05 2026 15:05:00 GMT+0100 (Central European Standard Time)",
        "05/Mar/2026:15:05:00 +0100",
        "March 5, 2026 2:05 PM",
        MOMENT,
        float(MOMENT),
        str(MOMENT),
        MOMENT * 1000,
        MOMENT * 10**6,
        str(MOMENT * 10**9),
    ],
)
def test_spellings_of_one_moment(spelling):
    assert parse_time(spelling) == MOMENT


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("05/03/2026 14:05", "more than one date"),
        ("14:05:00", "more than one date"),
        ("2026-03-05 14:05 CST", "cannot be read"),
        ("yesterday", "cannot be read"),
        (46086.58, "not in this century"),
        (True, "not in this century"),
        ({"seconds": 1}, "not in this century"),
        (10**400, "not in this century"),
    ],
)
def test_what_would_be_a_guess_is_refused(spelling, cause):
    with pytest.raises(ValueError, match=cause):
        parse_time(spelling)
