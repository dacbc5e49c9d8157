"""The queries of docs/cypher.md, by their titles."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "cypher.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"^### (.+?)\n.*?```cypher\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))
