import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from gateway.config import Bot, ConfigError
from gateway.config.hours import Hours

HOURS = Hours.model_validate(
    {
        "weekly": {"Mon-Fri": "14:00-17:30, 8.00 – 12.30", "wednesday": "9am to 1pm", "sat": "22:00-06:00"},
        "holidays": "de-by",
        "dates": {"12-24": "08:00-10:00", "12-28 to 01-02": "closed", "2027-05-17": ["10:00-11:00"]},
    }
)


@pytest.mark.parametrize(
    ("now", "closes", "opens"),
    [
        ("2027-01-04 07:59", None, "2027-01-04 08:00"),
        ("2027-01-04 08:00", "2027-01-04 12:30", "2027-01-04 14:00"),
        ("2027-01-04 12:30", None, "2027-01-04 14:00"),
        ("2027-01-05 18:00", None, "2027-01-07 08:00"),  # Epiphany is a holiday in Bavaria
        ("2027-01-13 12:45", "2027-01-13 13:00", "2027-01-14 08:00"),  # Wednesday's own line
        ("2027-01-10 05:00", "2027-01-10 06:00", "2027-01-11 08:00"),  # Saturday's night
        ("2026-12-24 10:30", None, "2027-01-04 08:00"),
        ("2027-05-17 10:30", "2027-05-17 11:00", "2027-05-18 08:00"),  # open although it is Whit Monday
    ],
)
def test_when_it_closes_and_opens(now, closes, opens):
    now, closes, opens = (text and datetime.fromisoformat(text) for text in (now, closes, opens))
    assert (HOURS.is_open(now), HOURS.next_closing(now), HOURS.next_opening(now)) == (bool(closes), closes, opens)


def test_whole_days_are_one_period():
    hours, tuesday = Hours.model_validate({"weekly": {"mon-fri": "00:00-24:00"}}), datetime(2027, 1, 5, 12)
    assert (hours.next_closing(tuesday), hours.next_opening(tuesday)) == (datetime(2027, 1, 9), datetime(2027, 1, 11))


@pytest.mark.parametrize(("month", "is_open"), [(1, False), (7, True)])
def test_the_hours_follow_the_bots_clock_through_summer_time(month, is_open):
    bot = Bot.model_validate({"timezone": "Europe/Berlin", "hours": {"weekly": {"mon-sun": "08:00-17:00"}}})
    assert bot.is_open(datetime(2027, month, 5, 6, 30, tzinfo=UTC)) == is_open


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("hours: {weekly: {mon: 9-5}}", "write 09:00-17:00 or 9am-5pm"),
        ("hours: {weekly: {mon: 8:00-5:30}}", "closes before it opens"),
        ("hours: {weekly: {mon: 08:00-25:00}}", "must be times such as"),
        ("hours: {weekly: {mon: closed}}", "no day on which it is open"),
        ("hours: {weekly: {someday: 8-17}}", "must be days of the week"),
        ("hours: {weekly: {mon: 8-17}, dates: [24-12]}", "the month comes before the day"),
        ("hours: {weekly: {mon: 8-17}, dates: [24.12.2027]}", "such as 2027-12-24"),
        ("hours: {weekly: {mon: 8-17}, holidays: GB-XX}", "known: ENG"),
        ("hours: {weekly: {mon: 8-17}, holidays: true}", "must be a country such as"),
        ("hours: {monday: 8-17}", "unknown key"),
        ("transfer: {after_hours: '202'}", "needs the bot's `hours`"),
        ("country: England", "two letters"),
    ],
)
def test_a_mistake_is_named(configure, settings, cause):
    with pytest.raises(ConfigError, match=re.escape(cause)):
        configure(f"bots:\n  desk:\n    {settings}\n")


def test_the_manuals_example_loads(configure):
    page = (Path(__file__).parents[2] / "docs/hours.md").read_text(encoding="utf-8")
    bot = configure(re.search(r"```yaml\n(.*?)```", page, re.S)[1]).bots["desk"]
    assert bot.is_open(datetime(2027, 7, 30, 9)) and not bot.is_open(datetime(2027, 8, 2, 9))
    assert Bot.model_validate({"hours": bot.hours.model_dump(mode="json")}).hours == bot.hours
