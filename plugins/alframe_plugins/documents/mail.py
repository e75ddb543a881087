"""E-mail: single messages, and mailboxes in mbox."""

import email.policy
import re
from collections.abc import Iterator
from typing import Any

from alframe import Document, InputFile, Notes
from alframe_plugins.documents.web_page import html_paragraphs
from alframe_plugins.formats.budget import Budgeted
from alframe_plugins.formats.fields import JOINER

HEADERS = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
MAIL_HEADER = re.compile(rb"^(?:Message-ID|MIME-Version|Received|Return-Path):|\AFrom ", re.IGNORECASE | re.MULTILINE)
NEXT_MESSAGE = re.compile(rb"^From \S+ .*\d:\d\d.*\n(?=[!-9;-~]+:)", re.MULTILINE)


class Mail(Budgeted):
    """E-mail (.eml and mbox): a message's subject and body are a document."""

    suffixes, kind = (".eml", ".mbox", ".mbx"), "e-mail"

    def claims(self, file: InputFile) -> float:
        headers = HEADERS.match(file.magic[:20_000].removeprefix(b"\xef\xbb\xbf"))
        return 3.9 * (file.suffix in self.suffixes or bool(headers and MAIL_HEADER.search(headers[0])))

    def parse(self, file: InputFile) -> Iterator[Document]:
        content = file.data().removeprefix(b"\xef\xbb\xbf").lstrip()
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        is_box = bool(NEXT_MESSAGE.match(content))
        for number, source in enumerate(NEXT_MESSAGE.split(content)[1:] if is_box else [content], 1):
            source = re.sub(rb"(?m)^>(>*From )", rb"\1", source) if is_box else source
            if b"flowed" not in source.lower():  # mail servers may add blanks, which only that format has a use for
                source = b"\n".join(line.rstrip(b" \t") for line in source.split(b"\n"))
            if not (message := email.message_from_bytes(source, policy=email.policy.default)).keys():
                raise ValueError("it does not start with headers, such as From: and Subject:")
            passages = [_header(message, "subject"), *_bodies(message, file.encoding, file.notes)]
            meta = {name: value for name in ("from", "to", "cc", "date") if (value := _header(message, name))}
            if text := JOINER.join(filter(None, map(str.strip, passages))):
                yield Document(text, meta={"id": f"{file.name}-{number}" if is_box else file.name} | meta)
            file.notes.add("messages left out because they have no subject or text", not text)


def _header(message: Any, name: str) -> str:
    """As it was written. The parser of addresses would fail on some, and mend others."""
    values = (value for key, value in message.raw_items() if key.lower() == name)
    return ", ".join(" ".join(email.policy.default.header_fetch_parse("subject", value).split()) for value in values)


def _bodies(part: Any, encoding: str, notes: Notes) -> Iterator[str]:
    if part.get_content_type() == "multipart/alternative" and part.is_multipart():
        forms = sorted(part.iter_parts(), key=lambda form: form.get_content_type() != "text/plain")
        found = (list(_bodies(form, encoding, notes)) for form in forms)
        yield from max(found, key=lambda texts: len(" ".join(texts).split()), default=())  # one may be a mere stub
    elif part.get_content_maintype() == "multipart" and part.is_multipart():
        yield from (text for inner in part.iter_parts() for text in _bodies(inner, encoding, notes))
    elif part.get_content_type() == "message/rfc822" and not part.is_attachment():  # it is shown, as when forwarded
        yield from (_header(inner := part.get_payload(0), "subject"), *_bodies(inner, encoding, notes))
    elif part.is_attachment() or part.get_content_type() not in ("text/plain", "text/html"):
        notes.add("attachments left out")
    else:
        from w3lib.encoding import resolve_encoding  # which reads the names of character sets as browsers do

        declared = part.get_content_charset("us-ascii")
        encoding = encoding if declared == "us-ascii" else resolve_encoding(declared) or encoding
        text = part.get_payload(decode=True).decode(encoding, "replace").replace("\r\n", "\n")
        if part.get_param("format", "").lower() == "flowed":
            text = re.sub(r"(?<!\n--) \n(?![\n>])", " " * (part.get_param("delsp", "").lower() != "yes"), text)
        yield from html_paragraphs(text, notes)[1] if part.get_content_subtype() == "html" else [text]
    notes.add("parts of messages that are damaged or cut off", bool(part.defects))  # which decoding adds to
