import gzip
import shutil

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

AWKWARD = {
    "probe0000": "<script>alert(1)</script>",
    "probe0001": "=1+1",
    "probe0002": "007",
    "probe0003": "<img src=x>$a^$",
}


@pytest.fixture
def awkward(small):
    for path in (small.folder / "resources/example").iterdir():
        packed = path.suffix == ".gz"
        text = (gzip.decompress(path.read_bytes()) if packed else path.read_bytes()).decode()
        for old, new in AWKWARD.items():
            text = text.replace(old, new)
        text = text.replace("\tt1\t", "\t../<b>t1</b> $(x) {y}\t").replace(
            "rising response", "</script><i>rising"
        )
        path.write_bytes(gzip.compress(text.encode()) if packed else text.encode())
    small.config["title"] = "<u>Mine</u>"
    small.run()
    return small


def test_the_page_works_offline_and_text_stays_text(awkward):
    book = openpyxl.load_workbook(awkward.results / "results.xlsx")
    cells = {cell.value: cell.data_type for cell in book["Subjects"]["B"]}
    assert [cells[name] for name in AWKWARD.values()] == ["s"] * 4
    assert set(AWKWARD.values()) <= set(awkward.table("timecourse/genes")["gene"])

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as driver:
        page, events = driver.chromium.launch(executable_path=chromium).new_page(), []
        page.on("console", lambda message: message.type == "error" and events.append(message.text))
        page.on("request", lambda request: request.url.startswith("data:") or events.append(request.url))
        page.on("pageerror", lambda error: events.append(error))
        page.on("dialog", lambda dialog: events.append(dialog))
        page.goto(address := (awkward.results / "report.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        expect(page.locator("h1")).to_have_text("<u>Mine</u>")
        for menu in page.locator("select:not(.dt-input)").all():
            for index in range(menu.locator("option").count()):
                menu.select_option(index=index)
                menu.scroll_into_view_if_needed()

        for gene in AWKWARD.values():
            page.fill("#gene-search", gene)
            expect(page.locator("#gene-view h3")).to_contain_text(gene)
        page.fill("#gene-search", "sim70")
        expect(page.locator("#gene-view h3")).to_have_text("SIM70 (probe0070)")
        page.locator("#gene-view").scroll_into_view_if_needed()
        expect(page.locator("#gene-view .js-plotly-plot").nth(1).locator(".point")).to_have_count(10)

        table = page.locator("#section-0 table").first
        counts = awkward.table("timecourse/subjects")["n_significant"]
        for descending in (False, True):
            table.get_by_text("Significant").click()
            expect(table.locator("td:nth-child(4)")).to_have_text(
                [str(count) for count in sorted(counts, reverse=descending)]
            )
        assert page.locator("main img, main u, main b, main i").count() == 0
        assert events == [address]
