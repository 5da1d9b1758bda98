"""The pages' words for the server's causes, in a real Chromium."""

import re

from referee.rules import Cause
from referee.rules.reasons import reasons_json
from tests.rules.table import example
from tests.web.browsing import visiting

NAME = "$& {book} <b>"
SAY = """async (reasons) => {
  const { causeText, LANGUAGES, setLanguage } = await import("/static/common/i18n.js");
  return reasons.map((reason) => Object.keys(LANGUAGES).map((language) => (setLanguage(language), causeText(reason))));
}"""


def test_every_cause_has_words_in_every_language_and_plain_text_stays(browser, url):
    reasons = [example(cause, NAME) for cause in Cause]
    with visiting(browser) as page:
        page.goto(url)
        *said, plain = page.evaluate(SAY, reasons_json([*reasons, "The cat jumped up."]))
    assert plain == ["The cat jumped up."] * 3
    for reason, words in zip(reasons, said, strict=True):
        assert (words[0], len(set(words))) == (reason, 3)
        assert not re.search("undefined|NaN|book|mouse", " ".join(words[1:]).replace(NAME, "")), reason.cause
    assert said[list(Cause).index(Cause.WHO_TOOK)][1:] == [
        f"{NAME} ou Ben a peut-être pris le livre.",
        f"Vielleicht hat {NAME} oder Ben das Buch genommen.",
    ]
