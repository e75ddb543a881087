import mailbox
from email.message import EmailMessage

import pytest

from alframe import AlframeError

BODY = "Tell Jürgen that we shall meet next week at Norvik Tools, by the old bridge in Tartu.\nFrom there we ride."


def message(**options):
    written = EmailMessage()
    written["From"], written["Subject"] = "Tõnu Lind <tonu@example.org>", "Möllner's visit"
    written.set_content(BODY, **options)
    return written


@pytest.mark.parametrize("cte", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize(("name", "charset"), [("a.eml", "utf-8"), ("a.txt", "iso-8859-1")])
def test_a_message_is_its_subject_and_body(documents, name, charset, cte):
    [document] = documents(name, bytes(message(charset=charset, cte=cte)))
    assert document.text == f"Möllner's visit\n\n{BODY}"
    assert document.meta == {"id": "a", "from": "Tõnu Lind <tonu@example.org>"}


@pytest.mark.parametrize("ending", [b"\r\n", b"\r", b" \n"])
def test_other_line_ends_change_nothing(documents, ending):
    content = bytes(message(cte="quoted-printable")).replace(b"\n", ending)
    assert documents("a.eml", content)[0].text == f"Möllner's visit\n\n{BODY}"


def test_a_mailbox_gives_each_message_once_and_counts_attachments(documents, tmp_path, caplog):
    both, page = message(), message(subtype="html")
    both.add_alternative("<p>The same</p>", subtype="html")
    both.add_attachment(b"%PDF-", "application", "pdf", filename="a.pdf")
    box = mailbox.mbox(tmp_path / "box")
    for one in both, page:
        box.add(one)
    box.close()
    found = documents("a.mbox", (tmp_path / "box").read_bytes())
    assert [(one.meta["id"], one.text.split()[2:]) for one in found] == [("a-1", BODY.split()), ("a-2", BODY.split())]
    assert "attachments left out: 1" in caplog.text


def test_what_cannot_be_decoded_is_counted(documents, caplog):
    assert documents("a.eml", b"Subject: Hello\n\nJ\xfcrgen")[0].text == "Hello\n\nJ\ufffdrgen"
    assert "could not be decoded" in caplog.text
    assert documents("a.eml", b"Subject: Hello\n\nJ\xfcrgen", encoding="cp1252")[0].text == "Hello\n\nJürgen"


def test_a_memo_is_prose_and_prose_is_no_message(documents):
    memo = "From: Mira\nTo: Anton\nSubject: Tartu\n\nWe ride."
    assert documents("a.txt", memo)[0].text == memo
    with pytest.raises(AlframeError, match="not e-mail"):
        documents("a.eml", "We ride.")


def test_flowed_lines_are_joined_and_a_stub_gives_way_to_its_html(documents):
    flowed = "Subject: Hi\nContent-Type: text/plain; format=flowed; delsp=yes\n\nMi \nra left  \nTartu.\nOde"
    assert documents("a.eml", flowed)[0].text == "Hi\n\nMira left Tartu.\nOde"
    (both := message()).add_alternative(f"<p>{BODY * 2}</p>", subtype="html")
    assert documents("a.eml", bytes(both))[0].text.count("Jürgen") == 2
