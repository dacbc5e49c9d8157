"""The manual's notebook runs in a real kernel, and shows its tables and figures."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parent.parent / "docs" / "notebook.ipynb"


def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "Stored outputs would go out of date."

    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in cells for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    river, camps = (own for output in outputs if (own := output.get("data", {}).get("image/svg+xml")))
    assert "Toxic rain rumour" in river and "Correction" in river
    assert "Veldmere denies the rumour" in camps and "umbrella" in camps
    tables = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert "<table" in tables and "corrected_it_later" in tables
    assert "Mireles" in "".join(output.get("text", "") for output in outputs)
    assert (tmp_path / "camps.pdf").read_bytes().startswith(b"%PDF")
