"""Run the code in gallery.md, which writes its pictures into the folder gallery."""

import os
import re
from pathlib import Path

docs = Path(__file__).resolve().parent
page = (docs / "gallery.md").read_text(encoding="utf-8")
os.chdir(docs / "gallery")
exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), {})
