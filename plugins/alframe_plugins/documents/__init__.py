"""Documents as people keep them: Word, PDF, HTML, Excel and others."""

from alframe import Register, hookimpl
from alframe_plugins.documents.citations import Medline, PubMedXml, Ris
from alframe_plugins.documents.excel import Excel
from alframe_plugins.documents.jats import Jats
from alframe_plugins.documents.mail import Mail
from alframe_plugins.documents.office import Office
from alframe_plugins.documents.parquet import Parquet
from alframe_plugins.documents.pdf import Pdf
from alframe_plugins.documents.web_page import WebPage
from alframe_plugins.documents.word import Word

FORMATS = {
    "docx": Word,
    "pdf": Pdf,
    "office": Office,
    "html": WebPage,
    "email": Mail,
    "xlsx": Excel,
    "parquet": Parquet,
    "pubmed-xml": PubMedXml,
    "jats": Jats,
    "medline": Medline,
    "ris": Ris,
}


@hookimpl
def alframe_register(register: Register) -> None:
    for name, format in FORMATS.items():
        register("format", name, format)
