"""A week at a site, in headless Chromium. The tests are its days: they share one server and one file, in order."""

import csv
import json
import re
from contextlib import ExitStack
from datetime import timedelta
from urllib.parse import urlsplit

import pytest

import satir
from satir.worklist import file, users
from tests.indexes import study
from tests.web.browsing import chromium, expect, serving
from tests.worklist.conftest import ANN, BOB, MONDAY, STUDIES, build

ODD_ID = "c/d #1 <b>&é"


class Site:
    """The server, and a signed-in tab for each of two users."""

    def __init__(self, folder, browser):
        self.folder, self.path, self.db = folder, folder / "site.worklist", build(folder, STUDIES)
        self.running, self.address, self.problems, self.requested = ExitStack(), "", [], []
        file.create(self.path)
        self.overnight(0)
        with file.transaction(self.path) as db:
            self.tokens = {name: users.issue(db, "admin", name) for name in ("kim", "lee")}
        self.restart()
        self.kim, self.lee = (self.sign_in(browser, name) for name in self.tokens)

    def restart(self):
        self.running.close()
        server = serving(
            self.db, "", "--worklist", self.path, "--workers", "1", port=urlsplit(self.address).port or 0
        )
        self.address = self.running.enter_context(server)

    def overnight(self, days):
        satir.Worklist(self.path, db=self.db, user="nightly").update(as_of=MONDAY + timedelta(days))

    def sign_in(self, browser, name):
        page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
        page.on("pageerror", lambda error: self.problems.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and self.problems.append(line.text))
        page.on("request", lambda request: self.requested.append(request.url.partition("#")[0]))
        page.goto(self.address)
        page.get_by_label("Your own token").fill(self.tokens[name])
        press(page, "Sign in")
        expect(page.locator("#me")).to_contain_text(f"Signed in as {name}")
        return page

    def visit(self, page, screen="home"):
        page.goto(f"{self.address}#{screen}")
        page.reload()
        expect(page.locator("#screen h1")).to_be_visible()
        return page


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    with chromium() as browser:
        site = Site(tmp_path_factory.mktemp("week"), browser)
        with site.running:
            yield site


@pytest.fixture
def site(week):
    """No day may raise in the page, put anything but a route in a request's address, or store anything for good."""
    yield week
    assert week.problems == []
    assert [url for url in week.requested if not re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w/.]*", url)] == []
    assert week.kim.context.storage_state() == {"cookies": [], "origins": []}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def card(page, name):
    return page.get_by_role("region", name=name)


def cell(page, patient, trial):
    return page.get_by_role("link", name=f"{patient}, {trial}:")


def said(page, text):
    expect(page.locator("#news")).to_contain_text(text)


def update(page):
    press(page, "Run update")
    page.get_by_role("button", name="Keep").click()
    said(page, "The update found")


def decide(page, state, comment="", reason=None):
    page.get_by_role("radio", name=state).check()
    if reason:
        page.get_by_label("Why it ended").select_option(label=reason)
    page.get_by_label("Comment").fill(comment)
    press(page, "Save decision")


def add_fact(page, words):
    page.get_by_label("Add a fact").fill(words)
    page.get_by_label("Add a fact").press("Enter")


def test_patients_are_added_and_screened(site):
    page = site.kim
    expect(page.get_by_text("The worklist is empty")).to_be_visible()
    rows = "".join(json.dumps({"_id": each.id, "documents": each.documents}) + "\n" for each in (ANN, BOB))
    press(page, "Add patients")
    page.get_by_label("Files", exact=True).set_input_files(
        {"name": "clinic.jsonl", "mimeType": "text/plain", "buffer": rows.encode()}
    )
    press(page, "Add")
    expect(page.get_by_text("2 patients await screening")).to_be_visible()
    update(page)
    expect(cell(page, "bob", "T1")).to_contain_text("Eligible")
    expect(cell(page, "ann", "T3")).to_contain_text("Wait until 21 Mar")
    expect(card(page, "Due in")).to_contain_text("ann is no longer ruled out in 17 days")

    expect(cell(page, "ann", "T2")).to_have_count(0)
    page.get_by_label("Which pairs").select_option(label="All, with the ruled out")
    expect(cell(page, "ann", "T2")).to_contain_text("Ruled out")
    cell(page, "ann", "T2").press("Enter")
    page.get_by_role("button", name="Hemoglobin 8.1").click()
    expect(page.locator("#record .spot").first).to_contain_text("Hemoglobin")
    assert "ann" not in page.title()
    page.go_back()
    expect(cell(page, "ann", "T2")).to_be_focused()
    page.go_back()
    expect(cell(page, "ann", "T2")).to_have_count(0)
    page.go_forward()
    column = page.get_by_role("link", name=", T2:")
    expect(column).to_have_count(2)
    column.first.press("ArrowDown")
    expect(column.last).to_be_focused()


def test_a_note_needs_an_id_and_a_known_id_is_asked_about(site):
    page = site.visit(site.kim)
    press(page, "Add patients")
    page.get_by_label("Or paste a note").fill("70-year-old man with asthma.")
    press(page, "Add")
    expect(page.get_by_role("dialog")).to_contain_text("Give the patient's id")
    page.get_by_label("Patient's id").fill("ann")
    press(page, "Add")
    asked = page.get_by_role("dialog", name="Is this the same patient?")
    expect(asked).to_contain_text("ann (40 years, female, asthma)")
    press(asked, "Cancel")
    page.get_by_label("Patient's id").fill(ODD_ID)
    press(page, "Add")
    expect(page.get_by_role("heading", level=1)).to_have_text(ODD_ID)
    page.reload()
    expect(card(page, "Trials")).to_contain_text("=Asthma <i>at home</i>")
    assert len(satir.Worklist(site.path, db=site.db).show("ann").parts) == 1


def test_answers_and_decisions_outlast_a_restart(site):
    page = site.visit(site.kim, "pair?patient=ann&trial=T1")
    page.locator(".criterion .answer input").fill("1")
    press(page, "Set")
    expect(page.locator("#screen header")).to_contain_text("Eligible")
    expect(page.locator(".criteria")).to_contain_text("Answered by kim")
    decide(page, "Referred", "Seen in clinic")
    said(page, "Saved: referred")

    site.running.close()
    decide(page, "Consented", "Signed today")
    expect(page.locator("#trouble")).to_contain_text("cannot be reached")
    site.restart()
    said(page, "The server is back")
    expect(page.get_by_label("Comment")).to_have_value("Signed today")
    press(page, "Save decision")
    said(page, "Saved: consented")
    page.reload()
    expect(page.get_by_label("Decisions so far").locator("li")).to_contain_text(
        ["Signed todaykim", "Seen in clinickim"]
    )
    expect(card(page, "Answers")).to_contain_text("ECOG performance status: 1kim")


def test_a_new_lab_opens_a_trial_and_flags_an_answer(site):
    site.overnight(1)
    page = site.visit(site.kim, "patient?patient=ann")
    press(page, "Add documents")
    page.get_by_label("Or paste a note").fill("Hemoglobin 11.2 g/dL. ECOG 0.")
    press(page.get_by_role("dialog"), "Add")
    expect(card(page, "History")).to_contain_text("Failed → met: Hemoglobin >= 9 g/dL")
    hemoglobin = page.locator(".track", has_text="Hemoglobin")
    expect(hemoglobin.locator("circle")).to_have_count(2)
    expect(hemoglobin.locator("summary")).to_contain_text("11.2 g/dL")
    expect(card(page, "Timeline")).to_contain_text("Cisplatin")
    page.get_by_role("link", name="Home", exact=True).click()
    expect(card(page, "New this week")).to_contain_text(re.compile("new lab", re.IGNORECASE))
    card(page, "Needs attention").get_by_role("link", name="ann").click()
    expect(card(page, "Answers")).to_contain_text("A later document speaks of this")
    page.get_by_role("button", name="Still true today").click()
    expect(card(page, "Answers")).to_contain_text("1 replaced or retracted")
    expect(page.locator(".flagged")).to_have_count(0)


def test_an_amendment_rules_a_patient_out(site):
    amended = study(2, include=["Hemoglobin >= 12 g/dL"])
    build(site.folder, [STUDIES[0], amended, *STUDIES[2:]])
    page = site.visit(site.kim)
    update(page)
    page.get_by_role("link", name="All changes").click()
    expect(page.locator("#screen")).to_contain_text("Inclusion added: Hemoglobin >= 12 g/dL")
    expect(page.locator("#screen")).to_contain_text("Trial amended")
    site.visit(page, "trial?trial=T2")
    expect(card(page, "Attrition").get_by_role("row", name="Hemoglobin >= 12")).to_contain_text(
        "−1, leaving 2"
    )
    expect(page.get_by_role("table", name="Candidates").get_by_role("link")).to_have_count(2)


def test_two_users_at_once_lose_nothing(site):
    kim, lee = (site.visit(page, "pair?patient=bob&trial=T3") for page in (site.kim, site.lee))
    lee.get_by_label("Comment").fill("He said no")
    decide(kim, "Referred", "Letter sent")
    add_fact(kim, "FEV1 60%")
    said(kim, "FEV1")

    add_fact(lee, "FEV1 45%")
    expect(lee.get_by_role("dialog", name="kim has answered this")).to_contain_text(
        re.compile("60.*45", re.DOTALL)
    )
    press(lee, "Replace with mine")
    said(lee, "45")
    # That redrew the page with kim's decision, which lee had not seen on beginning their own.
    decide(lee, "Ended", "He said no", "Patient declined")
    expect(lee.get_by_role("dialog", name="kim decided on this first")).to_contain_text("Letter sent")
    press(lee, "Keep theirs")
    said(lee, "Theirs stands")
    expect(lee.get_by_label("Comment")).to_have_value("He said no")
    decide(lee, "Ended", "He said no", "Patient declined")
    said(lee, "Saved: ended")

    decide(kim, "Consented", "He changed his mind")
    press(kim, "Replace with mine")
    steps = ["He changed his mindkim", "He said nolee", "Letter sentkim"]
    expect(kim.get_by_label("Decisions so far").locator("li")).to_contain_text(steps)


def test_a_washout_ends(site):
    site.overnight(17)
    page = site.visit(site.lee)
    expect(card(page, "New this week")).to_contain_text("ann Washout ended")
    expect(cell(page, "ann", "T3")).not_to_contain_text("Wait")
    expect(card(page, "Due in")).not_to_contain_text("no longer ruled out")


def test_the_workbench_saves_its_patient_with_their_work(site):
    page = site.visit(site.kim)
    page.get_by_role("link", name="Workbench").click()
    expect(page.locator("#index")).to_contain_text("5 trials")
    page.get_by_label("Paste the patient's note").fill("30-year-old woman with asthma and diabetes mellitus.")
    press(page, "Find trials")
    page.locator("#record mark", has_text="diabetes").click()
    page.get_by_role("button", name="remove it").first.click()
    said(page, "verdict changed")
    page.locator('[data-trial="T4"] .head').click()
    page.get_by_label("Your decision on T4").select_option("Refer")
    press(page, "Save to worklist")
    page.get_by_label("Patient's id").fill("eve")
    press(page.get_by_role("dialog"), "Save")
    press(page, "Open it there")
    expect(card(page, "Trials").get_by_role("row", name="at home")).to_contain_text(
        re.compile("Possible.*Referred")
    )
    expect(page.locator("#record mark.corrected")).to_contain_text("diabetes")


def test_every_screen_fits_a_phone(site):
    page = site.lee
    page.set_viewport_size({"width": 375, "height": 700})
    for screen in (
        "home",
        "changes",
        "trials",
        "trial?trial=T2",
        "patient?patient=ann",
        "pair?patient=ann&trial=T1",
        "log",
        "audit",
    ):
        site.visit(page, screen)
        assert page.title() != "Not shown · SatIR"
        assert page.evaluate("document.documentElement.scrollWidth") == 375, screen


def test_the_log_is_exported_a_patient_erased_and_all_of_it_audited(site):
    page = site.visit(site.kim, "log?show=consented")
    with page.expect_download() as download:
        press(page, "Export CSV")
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {(row["patient"], row["trial"]) for row in rows} == {("ann", "T1"), ("bob", "T3")}

    page.get_by_role("link", name="bob", exact=True).click()
    press(page, "Remove patient")
    page.get_by_label("Type the patient's id").fill("ann")
    press(page, "Erase for good")
    expect(page.get_by_role("dialog")).to_contain_text("That is not this patient's id")
    page.get_by_label("Type the patient's id").fill("bob")
    press(page, "Erase for good")
    said(page, "erased")
    expect(site.visit(page, "patient?patient=bob").get_by_role("heading", level=1)).to_have_text(
        "Not in the worklist"
    )

    site.visit(page, "audit?user=kim")
    for action in ("Remove", "Export"):
        expect(page.get_by_role("cell", name=action, exact=True)).to_be_visible()
    press(page, "Sign out")
    expect(page.get_by_role("dialog", name="Sign in")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


def test_a_row_of_a_wide_grid_counts_its_pairs_and_leads_to_them(site, tmp_path):
    db = build(tmp_path, [study(number, "Gout") for number in range(8)])
    worklist = satir.Worklist(tmp_path / "wide.worklist", db=db)
    worklist.add([satir.Patient("gus", "A 50-year-old man with gout.")])
    worklist.update()
    with serving(db, "", "--worklist", tmp_path / "wide.worklist") as address:
        page = site.kim.context.browser.new_page()
        page.goto(address)
        press(page, "8 trials")
        expect(page.get_by_role("link", name="gus, T").first).to_be_focused()
