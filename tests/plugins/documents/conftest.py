import io
import zipfile

import pytest

import alframe

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
MC = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


@pytest.fixture(scope="session")
def registry():
    return alframe.Registry()


@pytest.fixture
def documents(tmp_path, registry):
    """The documents of a file with this name and content."""

    def documents(name, content, **options):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(alframe.read_documents(path, registry=registry, **options))

    return documents


@pytest.fixture(scope="session")
def make():
    return Make


class Make:
    """Small files, as bytes."""

    @staticmethod
    def zip(parts):
        with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
            for name, content in parts.items():
                package.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return stream.getvalue()

    @staticmethod
    def parts(content):
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            return {name: package.read(name) for name in package.namelist()}

    @staticmethod
    def word(body, prologue="", **others):
        """`others` are parts such as `footnotes`, each with its inner XML."""

        def relations(targets):
            listed = (f'<Relationship Id="{k}" Type="{RELATION}/{k}" Target="{v}"/>' for k, v in targets.items())
            space = "http://schemas.openxmlformats.org/package/2006/relationships"
            return f'<Relationships xmlns="{space}">{"".join(listed)}</Relationships>'

        return Make.zip(
            {
                "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
                '<Default Extension="xml" ContentType="application/xml"/></Types>',
                "_rels/.rels": relations({"officeDocument": "word/document.xml"}),
                "word/_rels/document.xml.rels": relations({name: f"{name}.xml" for name in others}),
                "word/document.xml": f"{prologue}<w:document {W} {MC}><w:body>{body}</w:body></w:document>",
            }
            | {f"word/{name}.xml": f"<w:{name} {W}>{inner}</w:{name}>" for name, inner in others.items()}
        )

    @staticmethod
    def pdf(pages, turn=0, **options):
        """Each page is a list of (x, y from the top, text), drawn in that order, or a function that draws."""
        from reportlab.pdfgen.canvas import Canvas

        canvas = Canvas(stream := io.BytesIO(), pagesize=(800, 800), invariant=True, **options)
        for page in pages:
            canvas.translate(400, 400)
            canvas.rotate(turn)
            canvas.translate(-400, -400)
            for x, y, text, *size in () if callable(page) else page:
                canvas.setFont("Helvetica", *size or [10])
                canvas.drawString(x, 800 - y, text)
            if callable(page):
                page(canvas)
            canvas.showPage()
        canvas.save()
        return stream.getvalue()

    @staticmethod
    def excel(**sheets):
        """A sheet whose name starts with "hidden" is."""
        from openpyxl import Workbook

        book = Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name.startswith("hidden") else "visible"
            for row in rows:
                sheet.append(row)
        book.save(stream := io.BytesIO())
        return stream.getvalue()

    @staticmethod
    def parquet(columns, metadata=None, **options):
        import pyarrow.parquet

        table = pyarrow.table(columns).replace_schema_metadata(metadata)
        pyarrow.parquet.write_table(table, stream := io.BytesIO(), **options)
        return stream.getvalue()
