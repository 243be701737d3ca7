"""Reading a PDF, with pdfplumber. A PDF holds only words at places, so the rest is inferred."""

from extraction.policy.documents.pdf.document import pdf_contents

__all__ = ["pdf_contents"]
