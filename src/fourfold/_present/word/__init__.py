"""The Word document: tables, figures and methods for a manuscript."""
