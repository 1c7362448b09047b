"""The day after, in real Chromium: search, the overview, and what needs a person."""

import asyncio
import csv
import re
import time

import pytest
from playwright.async_api import expect

from gateway.records.stereo import RIGHT, Piece, StereoFile
from tests.console.rig import button, rig, until_page
from tests.records.rig import ADA, DAY, action, file_call, file_release_calls, ledger, rows, talk, webhook
from tests.support.servers import ANY_PORT
from tests.support.sounds import tone

ASK, SORRY = "What day suits you?", "I'm sorry, I didn't catch that."
MARKUP = "<b id=bold>elephants</b>"


def link(page, name):
    return page.get_by_role("link", name=name)


@pytest.mark.slow
async def test_one_caller_is_found_among_a_thousand_and_the_recording_plays(tmp_path, open_page):
    now = time.time()
    for number in range(999):
        file_call(
            tmp_path, f"other-{number}", f"+4940{number:06}", now - number * 300, **talk(ASK, "> Friday", "Done.")
        )
    hers = file_call(tmp_path, "hers", ADA, now - DAY, recorded=True, **talk(ASK, f"> {MARKUP}", SORRY))
    StereoFile(tmp_path / hers["recording"], 8000, {}).write([Piece(RIGHT, 0, tone(400, 20).samples)])
    async with rig(tmp_path, http=ANY_PORT | {"token": "sesame-sesame"}) as ours:
        page = await open_page(ours.url)
        await page.get_by_label("Token").fill("sesame-sesame")
        await button(page, "Sign in").click()
        await page.get_by_role("link", name="Calls", exact=True).click()
        await expect(page.locator("#calls-count")).to_have_text("1,000 found")
        await link(page, "Older calls").click()
        await expect(page.locator("#call-list a").first).to_contain_text("+4940000050")

        await page.get_by_label("Caller", exact=True).fill("030 / 12 34 56")
        await page.keyboard.press("Enter")
        await expect(page.locator("#call-list a")).to_have_text([re.compile(f"{re.escape(ADA)} → desk.*abandoned")])
        await page.locator("#call-list a").click()
        await expect(page.locator("#call-result")).to_have_text(f"abandoned at “{ASK}”")
        await expect(page.locator("#feed .caller")).to_contain_text(f"{MARKUP} not understood")
        await expect(page.locator("#feed .caller")).to_contain_text("after 600 ms: the sentence was finished")
        await expect(page.locator("#feed .bot").last).to_contain_text("answered after 1000 ms turn end 600 backend 400")
        await expect(page.locator("#player")).to_be_visible()
        await page.locator("#feed .caller").get_by_role("button", name="Go to").click()
        await until_page(page, "(({currentTime, paused}) => currentTime > 9.3 && !paused)(player)")

        await link(page, "Clear the search").click()
        await page.get_by_role("searchbox", name="Words said").fill("elephant")
        await button(page, "Search").click()
        await expect(page.locator("#call-list .quote")).to_have_text([f"caller {MARKUP}"])
        assert await page.locator("#bold").count() == 0


@pytest.mark.slow
async def test_each_figure_of_the_overview_leads_to_its_calls(tmp_path, open_page):
    file_release_calls(tmp_path)
    async with rig(tmp_path) as ours:
        page = await open_page(ours.url, viewport={"width": 360, "height": 740}, timezone_id="Asia/Kolkata")
        await page.goto(overview := f"{ours.url}#view=overview&since=2020-01-01")
        figures = {
            "#result-tiles .done": ["+447700900123", "+4930123456"],
            "#trouble-tiles a:has-text('Not understood')": ["030987654"],
            "#questions tr:has-text('Morning or afternoon?') a": ["030987654"],
            "#stop-summary a >> nth=0": ["+447700900123"],
        }
        for figure, callers in figures.items():
            await page.goto(overview)
            await page.locator(figure).click()
            await expect(page.locator("#call-list .who")).to_have_text([f"{caller} → booking" for caller in callers])
            assert await page.evaluate("document.documentElement.scrollWidth") == 360
        await page.go_back()
        async with page.expect_download() as download:
            await button(page, "Days as CSV").click()
        days = csv.DictReader((await (await download.value).path()).read_text().splitlines())
        assert [(day["calls"], day["abandoned"]) for day in days] == [("4", "2")]
        assert await page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.slow
async def test_actions_are_as_the_ledger_has_them_and_can_be_dealt_with(tmp_path, open_page):
    def change(entry, **state):
        vars(entry).update(state)
        with ledger(tmp_path) as database:
            database.save(entry)

    with ledger(tmp_path) as database:
        late, refused = action(database, "late"), action(database, "refused", at=2e9)
        webhook(database, "hook", at=2.1e9, given_up=True)
    change(late, disputed="the outcome of the create is unknown")
    change(refused, wanted={"street": "New Road"}, failure="the amend was refused", refused=True)
    file_call(tmp_path, "call", **talk(ASK), actions=[late.describe(), refused.describe()])
    async with rig(tmp_path) as ours:
        page = await open_page(ours.url)
        await page.goto(f"{ours.url}#call=call")
        actions = page.locator("#actions li")
        await expect(actions.first).to_contain_text(re.compile("unknown.*Needs a person"))
        await expect(actions.last).to_contain_text(
            "Wantedstreet: New RoadThe record holdsstreet: refused Lane (record 1)"
        )
        await asyncio.to_thread(change, late, disputed=None)
        await expect(actions.first).to_contain_text("succeeded")
        await expect(actions.first).not_to_contain_text("Needs a person")

        await link(page, "Needs a person 2").click()
        for left, name in enumerate(("webhook", "refused")):
            await expect(page.locator("#attention-list li")).to_have_count(2 - left)
            await button(page.locator("#attention-list li", has_text=name), "Mark as dealt with").click()
        await expect(page.locator("#attention-note")).to_have_text("Nothing needs a person.")
        await page.go_back()
        await expect(actions.last).to_contain_text("Dealt withthe amend was refused")
    with ledger(tmp_path) as database:
        assert (database.count_flagged(), len(rows(database))) == (0, 3)
