"""A short day's work in the installed Firefox, which Playwright cannot drive."""

import shutil

import pytest

webdriver = pytest.importorskip("selenium.webdriver", reason="needs selenium")
FIREFOX, DRIVER = shutil.which("firefox") or shutil.which("firefox-esr"), shutil.which("geckodriver")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not (FIREFOX and DRIVER), reason="needs Firefox and geckodriver")]


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER)) as browser:
        browser.implicitly_wait(60)
        yield browser


def test_a_question_a_document_and_every_tab(site, firefox):
    served, keys = site(["Mira Kask left preTartu", "Jaan stayed in New Riga. It rained."]), webdriver.Keys

    def find(words):
        return firefox.find_element("xpath", f"//*[text()[contains(., '{words}')]]")

    def act():
        return webdriver.ActionChains(firefox, duration=20)

    firefox.get(f"{served.url}#label?document=0&start=0&end=4&from=%23history")
    firefox.find_element("name", "person").send_keys("ann", keys.ENTER)
    find("between the brackets")
    act().key_down(keys.SHIFT).send_keys(keys.RIGHT * 2).key_up(keys.SHIFT).send_keys("3").perform()
    act().send_keys("w", keys.END, "p", keys.RIGHT * 4).key_down(keys.SHIFT).send_keys(keys.RIGHT * 4).perform()
    act().key_up(keys.SHIFT).send_keys("1").perform()
    firefox.refresh()
    find("Discard")
    act().send_keys(keys.ENTER).perform()
    find("Take back")
    assert served.mentions() == [("Mira Kask", "PER"), ("Tartu", "LOC")]

    firefox.get(f"{served.url}#document?id=1")
    find("Confirm sentence")
    act().click_and_hold(find("New")).move_to_element(find("Riga")).release().send_keys(keys.ENTER).perform()
    firefox.find_element("css selector", "progress[value='0.5']")
    find("Saved")
    assert served.mentions()[2:] == [("New Riga", "LOC")]
    assert served.labelled()[1:] == ["Jaan stayed in New Riga."]

    tabs = {"Documents": "2 documents", "Team": "No two people", "Progress": "How good", "Settings": "Way of working"}
    for tab, words in (
        tabs | {"Search": "see everything", "Review": "no likely slip", "Download": "holds all"}
    ).items():
        firefox.find_element("link text", tab).click()
        assert find(words).is_displayed()
